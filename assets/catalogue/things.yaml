# What hangs on walls, and what stands on tables, worktops and shelves. docs/assets.md describes the format.

picture:
  synonyms: [painting, artwork, poster, photo]
  depth: 0.04
  width: [0.5, 0.95]
  height: [0.45, 0.7]
  mass: 2.5
  against: wall
  fixed: true
  mount: 1.3
  assorted: true
  colours: &frames ["#2b2d31", "#7d5536", "#b8965a", "#c49a6c"]
  accents: ["#b5654a", "#3f5f7f", "#d9ae55", "#6f9178", "#2f3b4a", "#d9a58f"]
  parts:
    - &frame {size: [d * 0.7, w, h], at: [-d * 0.15, 0, 0]}
    - {size: [d * 0.075, w * 0.92, h - w * 0.08], at: [d * 0.2375, 0, w * 0.04], colour: &paper "#f3efe6"}
  variants:
    - - {size: [d * 0.075, w * 0.78, h * 0.68], at: [d * 0.3125, 0, h * 0.16], colour: "#b7d0dc"}
      - shape: hull
        points: [[-0.5, -0.5, -0.5], [-0.5, 0.5, -0.5], [-0.5, 0, 0.5], [0.5, -0.5, -0.5], [0.5, 0.5, -0.5], [0.5, 0, 0.5]]
        size: [d * (0.05 + 0.05 * i), w * 0.52, h * (0.42 - 0.14 * i)]
        at: [d * (0.375 + 0.025 * i), w * (0.26 * i - 0.13), h * 0.3]
        colour: any
        repeat: [2]
      - {size: [d * 0.15, w * 0.78, h * 0.14], at: [d * 0.425, 0, h * 0.16], colour: "#6f9178"}
    - - {size: [d * 0.15, w * 0.23, h * (0.25 + 0.4 * r)], at: [d * 0.35, (i - 1) * w * 0.26, h * 0.17], colour: any, repeat: [3]}
    - - {size: [d * 0.075, w * 0.45, h * 0.42], at: [d * 0.3125, -w * 0.13, h * 0.18], colour: any}
      - {shape: cylinder, size: ["min(w, h) * 0.45", "min(w, h) * 0.45", d * 0.15], at: [d * 0.35, w * 0.12, h * 0.38], turn: [0, 90, 0], colour: any}
    - - {size: [d * 0.15, w * 0.76, h * 0.21], at: [d * 0.35, 0, h * (0.165 + 0.23 * i)], colour: any, repeat: [3]}

mirror:
  synonyms: [wall_mirror, looking_glass]
  depth: 0.03
  width: [0.45, 0.65]
  height: [0.65, 0.85]
  mass: 5
  against: wall
  fixed: true
  mount: 1.15
  colours: *frames
  parts:
    - *frame
    - {size: [d * 0.15, w * 0.9, h - w * 0.1], at: [d * 0.275, 0, w * 0.05], colour: "#c3d9e2"}
    - {size: [d * 0.1, w * (0.07 - 0.04 * i), "min(w, h) * (0.6 - 0.2 * i)"], at: [d * 0.4, w * (0.14 * i - 0.08), h * 0.4], turn: [-35, 0, 0], colour: "#e8f2f5", repeat: [2]}

clock:
  synonyms: [wall_clock]
  depth: 0.04
  width: 0.32
  height: 0.32
  mass: 0.8
  against: wall
  fixed: true
  mount: 1.8
  colours: *frames
  parts:
    - shape: hull
      points: &dial [[-0.5, 0.5, 0], [-0.5, 0.462, 0.191], [-0.5, 0.354, 0.354], [-0.5, 0.191, 0.462],
        [-0.5, 0, 0.5], [-0.5, -0.191, 0.462], [-0.5, -0.354, 0.354], [-0.5, -0.462, 0.191],
        [-0.5, -0.5, 0], [-0.5, -0.462, -0.191], [-0.5, -0.354, -0.354], [-0.5, -0.191, -0.462],
        [-0.5, 0, -0.5], [-0.5, 0.191, -0.462], [-0.5, 0.354, -0.354], [-0.5, 0.462, -0.191],
        [0.5, 0.5, 0], [0.5, 0.462, 0.191], [0.5, 0.354, 0.354], [0.5, 0.191, 0.462],
        [0.5, 0, 0.5], [0.5, -0.191, 0.462], [0.5, -0.354, 0.354], [0.5, -0.462, 0.191],
        [0.5, -0.5, 0], [0.5, -0.462, -0.191], [0.5, -0.354, -0.354], [0.5, -0.191, -0.462],
        [0.5, 0, -0.5], [0.5, 0.191, -0.462], [0.5, 0.354, -0.354], [0.5, 0.462, -0.191]]
      size: [d * 0.7, w, h]
      at: [-d * 0.15, 0, 0]
    - {shape: hull, points: *dial, size: [d * 0.1, w * 0.88, h * 0.88], at: [d * 0.25, 0, h * 0.06], colour: *paper}
    - {size: [d * 0.1, h * 0.04, h * 0.04], at: [d * 0.35, w * 0.37 * sin(90 * i), h * (0.48 + 0.37 * cos(90 * i))], colour: &black "#2b2d31", repeat: [4]}
    - {size: [d * 0.2, h * 0.03, h * 0.32], at: [d * 0.4, h * 0.135, h * 0.485], turn: [-60, 0, 0], colour: *black}
    - {size: [d * 0.2, h * 0.045, h * 0.22], at: [d * 0.4, -h * 0.085, h * 0.48], turn: [55, 0, 0], colour: *black}

wall_shelf:
  synonyms: [floating_shelf]
  depth: [0.2, 0.25]
  width: [0.7, 1.1]
  height: 0.38
  mass: 5
  against: wall
  fixed: true
  mount: 1.35
  palette: wood
  material: wood
  colours: ["#a9794e", "#c49a6c", "#7d5536"]
  accents: &covers ["#9c4a3e", "#46688a", "#d1a646", "#5c8458", "#e8e2d4", "#34404f", "#b9774d"]
  parts:
    - {size: [d, w, h * 0.08], at: [0, 0, h * 0.3], surface: true}
    - {shape: wedge, size: [d * 0.8, 0.02, h * 0.3], at: [-d * 0.1, w * 0.36, 0], turn: [180, 0, 0], colour: *black, mirror: y}
    - {size: [d * 0.7, w * 0.04, h * (0.62 - 0.14 * r)], at: [-d * 0.1, w * (0.45 - 0.042 * i), h * 0.38], colour: any, repeat: [6]}

microwave:
  synonyms: [microwave_oven]
  depth: [0.34, 0.38]
  width: [0.46, 0.52]
  height: 0.28
  mass: 12
  material: metal
  colours: ["#e9ecee", "#b9bec3", "#4a4d52"]
  parts:
    - {size: [d - 0.02, w, h], at: [-0.01, 0, 0]}
    - {size: [0.006, w * 0.64, h * 0.74], at: [d/2 - 0.017, -w * 0.13, h * 0.13], colour: "#1d1e21"}
    - {size: [0.02, 0.015, h * 0.7], at: [d/2 - 0.01, w * 0.23, h * 0.15], colour: &chrome "#9aa1a8", material: metal}
    - {size: [0.004, w * 0.16, h * 0.13], at: [d/2 - 0.018, w * 0.38, h * 0.72], colour: &display "#7fd0e8", material: glow}
    - {size: [0.014, 0.04, 0.04], at: [d/2 - 0.013, w * 0.38, h * (0.15 + 0.27 * i)], colour: *black, repeat: [2]}

kettle:
  synonyms: [electric_kettle]
  depth: 0.16
  width: 0.23
  height: 0.24
  mass: 1.2
  material: metal
  colours: &enamel ["#b9bec3", "#e8e0c8", "#b5483b", "#7fa8a3"]
  parts:
    - {size: [d * 0.7, w * 0.49, h * 0.07], at: [0, 0, 0], colour: *black}
    - shape: hull
      points: &taper [[0.5, 0, -0.5], [0.35, 0.35, -0.5], [0, 0.5, -0.5], [-0.35, 0.35, -0.5],
        [-0.5, 0, -0.5], [-0.35, -0.35, -0.5], [0, -0.5, -0.5], [0.35, -0.35, -0.5],
        [0.3, 0, 0.5], [0.21, 0.21, 0.5], [0, 0.3, 0.5], [-0.21, 0.21, 0.5],
        [-0.3, 0, 0.5], [-0.21, -0.21, 0.5], [0, -0.3, 0.5], [0.21, -0.21, 0.5]]
      size: [d, w * 0.7, h * 0.81]
      at: [0, 0, h * 0.07]
    - {shape: cone, size: [d * 0.54, d * 0.54, h * 0.12], at: [0, 0, h * 0.88], colour: *black}
    - {shape: wedge, size: [w * 0.2, d * 0.2, h * 0.24], at: [0, -w * 0.28, h * 0.62], turn: [180, 0, -90]}
    - {size: [0.022, w * 0.32, 0.018], at: [0, w * 0.34, h * 0.76], colour: *black}
    - {size: [0.022, 0.018, h * 0.52], at: [0, w/2 - 0.009, h * 0.24], colour: *black}

toaster:
  depth: 0.17
  width: 0.29
  height: 0.21
  mass: 1.6
  material: metal
  colours: *enamel
  parts:
    - {size: [d * 0.94, w * 0.86, h * 0.08], at: [0, 0, 0], colour: *black}
    - {size: [d, w * 0.9, h * 0.72], at: [0, 0, h * 0.08]}
    - {size: [d * 0.2, w * 0.62, 0.003], at: [d * 0.2, 0, h * 0.8], colour: *black, mirror: x}
    - {size: [d * 0.09, w * 0.42, h * 0.2], at: [d * 0.2, 0, h * 0.8], colour: "#d2a05f", mirror: x}
    - {size: [d * 0.25, w * 0.05, 0.014], at: [0, w * 0.475, h * 0.55], colour: *black}

coffee_machine:
  synonyms: [coffee_maker, espresso_machine]
  depth: [0.28, 0.32]
  width: [0.22, 0.26]
  height: 0.35
  mass: 5
  material: metal
  colours: ["#3a3d42", "#b9bec3", "#9c3a32"]
  parts:
    - {size: [d, w, h * 0.1], at: [0, 0, 0], colour: *black}
    - {size: [d * 0.5, w, h * 0.58], at: [-d * 0.25, 0, h * 0.1]}
    - {size: [d * 0.92, w, h * 0.32], at: [-d * 0.04, 0, h * 0.68]}
    - {size: [0.06, 0.06, h * 0.14], at: [d * 0.24, 0, h * 0.54], colour: *chrome, material: metal}
    - {shape: cylinder, size: [0.07, 0.07, h * 0.22], at: [d * 0.24, 0, h * 0.1], colour: *paper}
    - {size: [0.004, w * 0.5, h * 0.1], at: [d * 0.42 + 0.002, 0, h * 0.8], colour: *display, material: glow}

vase:
  synonyms: [flower_vase, bouquet]
  depth: [0.18, 0.22]
  height: [0.36, 0.46]
  mass: 1.2
  assorted: true
  colours: ["#e8e2d4", "#46688a", "#b5654a", "#7fa8a3"]
  accents: ["#d9566a", "#f0c23b", "#f3e6ea", "#b07cc6", "#e8843c"]
  parts:
    - {size: [d * 0.42, d * 0.42, 0.008], at: [0, 0, 0], colour: dark}
    - {shape: hull, points: *taper, size: [d * 0.62, d * 0.62, h * 0.48], at: [0, 0, 0.008]}
    - {size: [0.006, 0.006, h * (0.42 + 0.06 * (i % 2))], at: [d * 0.19 * cos(72 * i), d * 0.19 * sin(72 * i), h * 0.44], turn: [0, 34 * d / h, 72 * i], colour: "#4f8a4b", repeat: [5]}
    - {shape: hull, points: *taper, size: [d * 0.32, d * 0.32, h * 0.09], at: [d * 0.31 * cos(72 * i), d * 0.31 * sin(72 * i), h * (0.81 + 0.06 * (i % 2))], turn: [0, 200, 72 * i], colour: accent, repeat: [5]}

books:
  synonyms: [book, book_stack, magazines]
  depth: [0.17, 0.2]
  width: [0.24, 0.28]
  height: [0.1, 0.14]
  mass: 2
  assorted: true
  accents: *covers
  parts:
    - {size: [d * (1 - 0.3 * i / ni), w * (1 - 0.3 * i / ni) - 0.002, h / ni], at: [0, 0, i * h / ni], turn: [0, 0, (i % 2) * 2.5], colour: any, repeat: &stack ["max(1, h / 0.032)"]}
    - {size: [d * (0.9 - 0.3 * i / ni), w * (1 - 0.3 * i / ni), h / ni * 0.7], at: [0, 0, (i + 0.15) * h / ni], turn: [0, 0, (i % 2) * 2.5], colour: *paper, repeat: *stack}

fruit_bowl:
  synonyms: [fruit, bowl]
  depth: [0.24, 0.3]
  height: 0.15
  mass: 1.5
  colours: ["#e8e2d4", "#a9794e", "#46688a"]
  accents: ["#c8402f", "#ec9430", "#9dbb45", "#e8c840"]
  parts:
    - {size: [d * 0.42, d * 0.42, h * 0.06], at: [0, 0, 0], colour: dark}
    - {shape: hull, points: *taper, size: [d, d, h * 0.42], at: [0, 0, h * 0.06], turn: [180, 0, 0]}
    # Twenty faces make a fruit. A sphere has ten times as many.
    - shape: hull
      points: &fruit [[0, 0.31, 0.5], [0, -0.31, 0.5], [0, 0.31, -0.5], [0, -0.31, -0.5], [0.31, 0.5, 0], [-0.31, 0.5, 0],
        [0.31, -0.5, 0], [-0.31, -0.5, 0], [0.5, 0, 0.31], [0.5, 0, -0.31], [-0.5, 0, 0.31], [-0.5, 0, -0.31]]
      size: [d * 0.26, d * 0.26, h * 0.45]
      at: [d * 0.22 * cos(90 * i), d * 0.22 * sin(90 * i), h * 0.34]
      turn: [0, 0, 90 * r]
      colour: any
      repeat: [4]
    - {shape: hull, points: *fruit, size: [d * 0.26, d * 0.26, h * 0.45], at: [0, 0, h * 0.55], colour: any}

mug:
  synonyms: [cup, coffee_cup]
  depth: 0.085
  width: 0.125
  height: 0.095
  mass: 0.35
  assorted: true
  colours: ["#f3efe6", "#46688a", "#b5483b", "#d9ae55", "#6f9178"]
  parts:
    - {shape: cylinder, size: [d, d, h * 0.98], at: [0, d/2 - w/2, 0]}
    - {shape: cylinder, size: [d * 0.84, d * 0.84, h * 0.02], at: [0, d/2 - w/2, h * 0.98], colour: "#4a2e1e"}
    - {size: [d * 0.15, "max(0.01, w * 0.96 - d * 0.9)", h * 0.1], at: [0, d * 0.45 - w * 0.02, h * (0.2 + 0.5 * i)], repeat: [2]}
    - {size: [d * 0.15, w * 0.08, h * 0.5], at: [0, w * 0.46, h * 0.25]}

small_plant:
  synonyms: [succulent, desk_plant, herb_pot]
  depth: [0.16, 0.22]
  height: [0.22, 0.3]
  mass: 1
  assorted: true
  material: leaves
  colours: ["#4f8a4b", "#3f7a52", "#6b9a45"]
  accents: ["#b0653f", "#e6e2da", "#4a4d52", "#7fa8a3"]
  parts:
    - {size: [d * 0.52, d * 0.52, h * 0.36], at: [0, 0, 0], colour: accent}
    - {size: [d * 0.44, d * 0.44, 0.003], at: [0, 0, h * 0.36], colour: "#3d2e22", material: soil}
    - shape: hull
      points: &leaf [[-0.5, 0, 0], [0.5, 0, -0.2], [0.05, 0.5, 0.5], [0.05, -0.5, 0.5], [0, 0, -0.5]]
      size: [d * 0.62, d * 0.3, 0.012]
      at: [d * 0.26 * cos(60 * i + 15), d * 0.26 * sin(60 * i + 15), h * 0.35]
      turn: [0, -45, 60 * i + 15]
      repeat: [6]
    - {shape: hull, points: *leaf, size: [h * 0.65, d * 0.28, 0.012], at: [d * 0.12 * cos(120 * i), d * 0.12 * sin(120 * i), h * 0.35], turn: [0, -76, 120 * i], colour: light, repeat: [3]}

laptop:
  synonyms: [notebook_computer]
  depth: 0.28
  width: [0.31, 0.35]
  height: 0.22
  mass: 1.5
  material: metal
  colours: ["#b9bec3", "#5a5e65"]
  accents: &screens ["#5b8fc4", "#6fb0b8", "#8a86c4"]
  parts:
    - {size: [d * 0.8, w, 0.016], at: [d * 0.1, 0, 0]}
    - {size: [d * 0.36, w * 0.86, 0.002], at: [-d * 0.02, 0, 0.016], colour: *black}
    - {size: [d * 0.2, w * 0.3, 0.002], at: [d * 0.34, 0, 0.016], colour: dark}
    - {size: [0.006, w, h * 0.96], at: [-d * 0.3 - h * 0.105, 0, 0.01], turn: [0, -14, 0]}
    - {size: [0.003, w * 0.92, h * 0.84], at: [-d * 0.3 - h * 0.105 + 0.004, 0, 0.011 + h * 0.06], turn: [0, -14, 0], colour: accent, material: glow}

monitor:
  synonyms: [computer, computer_screen, pc]
  depth: 0.2
  width: [0.52, 0.62]
  height: [0.42, 0.46]
  mass: 4.5
  colours: ["#2b2d31", "#c3c7cb"]
  accents: *screens
  parts:
    - {size: [d, w * 0.42, 0.014], at: [0, 0, 0]}
    - {size: [0.025, 0.06, h * 0.6], at: [-0.025, 0, 0.014]}
    - {size: [0.025, w, h * 0.76], at: [0, 0, h * 0.24]}
    - {size: [0.003, w - 0.025, h * 0.76 - 0.035], at: [0.014, 0, h * 0.24 + 0.022], colour: accent, material: glow}
    - {size: [0.002, w * 0.45, h * 0.42], at: [0.0165, w * (0.3 * r - 0.15), h * 0.42], colour: "#e6ecf2", material: glow}
