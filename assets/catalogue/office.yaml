# The furniture and machines of an office. docs/assets.md describes the format.

office_chair:
  synonyms: [desk_chair, swivel_chair, task_chair]
  depth: 0.58
  height: [0.98, 1.1]
  mass: 13
  material: fabric
  colours: ["#3a3d42", "#3f5766", "#5f6b5a", "#7a3f3a"]
  parts:
    - {size: [d * 0.48, 0.045, 0.04], at: [d * 0.24 * cos(72 * i), w * 0.24 * sin(72 * i), 0.045], turn: [0, 0, 72 * i], colour: &black "#26282c", repeat: [5]}
    - {size: [0.045, 0.045, 0.045], at: [d * 0.45 * cos(72 * i), w * 0.45 * sin(72 * i), 0], colour: *black, repeat: [5]}
    - {size: [0.045, 0.045, h * 0.39 - 0.085], at: [0, 0, 0.085], colour: &chrome "#9aa1a8", material: metal}
    - shape: hull
      points: &soft [[-0.5, -0.5, -0.5], [0.5, -0.5, -0.5], [0.5, 0.5, -0.5], [-0.5, 0.5, -0.5],
        [-0.5, -0.5, 0.1], [0.5, -0.5, 0.1], [0.5, 0.5, 0.1], [-0.5, 0.5, 0.1],
        [-0.42, -0.42, 0.5], [0.42, -0.42, 0.5], [0.42, 0.42, 0.5], [-0.42, 0.42, 0.5]]
      size: [d * 0.8, w * 0.82, h * 0.08]
      at: [d * 0.05, 0, h * 0.39]
    - {size: [0.03, 0.07, h * 0.3], at: [-d * 0.35 - 0.012, 0, h * 0.38], colour: *black}
    - {shape: hull, points: *soft, size: [h * 0.46, w * 0.76, 0.06], at: [-d * 0.35, 0, h * 0.53], turn: [0, 83, 0]}
    - {size: [0.04, 0.02, h * 0.19], at: [-d * 0.05, w * 0.41 + 0.01, h * 0.4], colour: *black, mirror: y}
    - {size: [d * 0.42, 0.055, 0.025], at: [0, w * 0.41 + 0.015, h * 0.59], colour: *black, mirror: y}

conference_table:
  synonyms: [meeting_table, boardroom_table]
  depth: [1.1, 1.25]
  width: [2.2, 3.0]
  height: 0.75
  mass: 75
  palette: wood
  material: wood
  colours: &wood ["#c49a6c", "#7d5536", "#d3b58d", "#a9794e"]
  parts:
    - {size: [d, w, 0.04], at: [0, 0, h - 0.04], surface: true}
    - {size: [0.06, w * 0.6, 0.08], at: [0, 0, h - 0.12], colour: *black, material: metal}
  variants:
    - - {size: [d * 0.55, 0.08, h - 0.04], at: [0, w * 0.32, 0], colour: dark, mirror: y}
    - - {size: [0.09, 0.09, h - 0.07], at: [0, w * 0.32, 0.03], colour: *chrome, material: metal, mirror: y}
      - {size: [d * 0.62, 0.1, 0.03], at: [0, w * 0.32, 0], colour: *chrome, material: metal, mirror: y}

# Visitors stand at the front, and staff sit behind.
reception_desk:
  synonyms: [front_desk, reception_counter, help_desk]
  depth: [0.75, 0.85]
  width: [1.8, 2.6]
  height: 1.1
  mass: 95
  clearance: 1.0
  palette: wood
  material: wood
  colours: *wood
  accents: &brand ["#3f6f8f", "#4f8a7b", "#b5654a", "#46546b"]
  parts:
    - {size: [0.06, w - 0.02, h - 0.04], at: [d/2 - 0.07, 0, 0], colour: &white "#efece5"}
    - {size: [d - 0.1, 0.05, h * 0.68], at: [-0.05, w/2 - 0.035, 0], colour: *white, mirror: y}
    - {size: [d - 0.11, w - 0.12, 0.035], at: [-0.045, 0, h * 0.68 - 0.035], surface: true}
    - {size: [d * 0.36, w, 0.04], at: [d * 0.32, 0, h - 0.04], surface: true}
    - {size: [0.006, w - 0.02, 0.09], at: [d/2 - 0.037, 0, 0], colour: *black}
  variants:
    - - {size: [0.025, w * 0.5, h - 0.13], at: [d/2 - 0.0275, 0, 0.09]}
      - {shape: cylinder, size: [h * 0.27, h * 0.27, 0.012], at: [d/2 - 0.009, 0, h * 0.45], turn: [0, 90, 0], colour: accent}
    - - {size: [0.02, w - 0.02, h * 0.12], at: [d/2 - 0.03, 0, h * (0.22 + 0.17 * i)], repeat: [3]}
      - {size: [0.02, w - 0.02, h * 0.05], at: [d/2 - 0.03, 0, h * 0.73], colour: accent}

filing_cabinet:
  synonyms: [file_cabinet]
  depth: [0.55, 0.62]
  width: [0.42, 0.48]
  height: [1.0, 1.35]
  mass: 45
  against: wall
  clearance: 0.7
  material: metal
  colours: &steel ["#aab0b5", "#d8d4c8", "#6e767d"]
  parts:
    - {size: [d - 0.035, w, h], at: [-0.0175, 0, 0], colour: dark, surface: true}
    - {size: [0.015, w - 0.03, (h - 0.06) / ni - 0.014], at: [d/2 - 0.0275, 0, 0.055 + i * (h - 0.06) / ni], repeat: &drawers ["max(1, h / 0.31)"]}
    - {size: [0.02, w * 0.35, 0.018], at: [d/2 - 0.01, 0, 0.05 + (i + 0.45) * (h - 0.06) / ni], colour: *black, repeat: *drawers}
    - {size: [0.003, w * 0.2, 0.04], at: [d/2 - 0.0185, 0, 0.05 + (i + 0.65) * (h - 0.06) / ni], colour: &paper "#fafaf6", repeat: *drawers}

printer:
  synonyms: [photocopier, copier]
  depth: [0.6, 0.68]
  width: [0.6, 0.7]
  height: [1.1, 1.2]
  mass: 80
  against: wall
  clearance: 0.7
  colours: ["#e4e4e0", "#c9ccd0"]
  parts:
    - {size: [d - 0.1, w - 0.04, h * 0.05], at: [-0.03, 0, 0], colour: *black}
    - {size: [d - 0.06, w, h * 0.63], at: [-0.03, 0, h * 0.05]}
    - {size: [0.012, w - 0.04, h * 0.12], at: [d/2 - 0.054, 0, h * (0.07 + 0.135 * i)], colour: dark, repeat: [3]}
    - {size: [0.012, w * 0.3, 0.02], at: [d/2 - 0.042, 0, h * (0.15 + 0.135 * i)], colour: *black, repeat: [3]}
    - {size: [d * 0.4, w - 0.02, h * 0.13], at: [-d * 0.29, 0, h * 0.68], colour: &slate "#44484e"}
    - {size: [d * 0.4, w * 0.45, 0.015], at: [d * 0.14, -w * 0.1, h * 0.68], colour: *paper}
    - {size: [d - 0.1, w, h * 0.09], at: [-0.05, 0, h * 0.81]}
    - {size: [d - 0.14, w - 0.02, h * 0.03], at: [-0.06, 0, h * 0.9], colour: *slate}
    - {shape: wedge, size: [w * 0.7, d * 0.5, h * 0.07], at: [-0.06, 0, h * 0.93], turn: [0, 0, 90]}
    - {shape: wedge, size: [0.1, w * 0.4, h * 0.07], at: [d/2 - 0.05, w * 0.22, h * 0.82], colour: "#5b8fc4", material: glow}

water_cooler:
  synonyms: [water_dispenser]
  depth: 0.34
  width: 0.32
  height: [1.3, 1.4]
  mass: 32
  against: wall
  clearance: 0.6
  colours: ["#eceeee", "#b9bec3"]
  parts:
    - {size: [d, w, h * 0.45], at: [0, 0, 0]}
    - {size: [d * 0.65, w, h * 0.17], at: [-d * 0.175, 0, h * 0.45], colour: dark}
    - {size: [d, w, h * 0.08], at: [0, 0, h * 0.62]}
    - {size: [d * 0.28, w * 0.7, 0.008], at: [d * 0.32, 0, h * 0.45], colour: *black}
    - {size: [0.04, 0.035, 0.05], at: [d * 0.33, w * 0.17, h * 0.62 - 0.05], colour: "#3b7dc4"}
    - {size: [0.04, 0.035, 0.05], at: [d * 0.33, -w * 0.17, h * 0.62 - 0.05], colour: "#c8402f"}
    - {shape: cone, size: [w * 0.84, w * 0.84, h * 0.08], at: [0, 0, h * 0.68], turn: [180, 0, 0], colour: &bottle "#7db8dd"}
    - {shape: cylinder, size: [w * 0.84, w * 0.84, h * 0.24], at: [0, 0, h * 0.76], colour: *bottle}

whiteboard:
  synonyms: [marker_board, dry_erase_board]
  depth: 0.07
  width: [1.4, 2.0]
  height: [1.0, 1.15]
  mass: 12
  against: wall
  fixed: true
  mount: 0.95
  assorted: true
  accents: ["#f2dc6b", "#f2a9b8", "#a5d6a0"]
  parts:
    - {size: [0.02, w, h], at: [0.01 - d/2, 0, 0], colour: *chrome, material: metal}
    - {size: [0.004, w - 0.04, h - 0.04], at: [0.022 - d/2, 0, 0.02], colour: "#fbfcfc"}
    - {size: [d - 0.02, w * 0.6, 0.015], at: [0.01, 0, 0], colour: *chrome, material: metal}
    - {size: [0.002, w * (0.14 + 0.2 * r), 0.014], at: [0.025 - d/2, w * (0.1 * r - 0.35), h * (0.82 - 0.11 * i)], colour: "#35558a", repeat: [4]}
    - {size: [0.002, w * 0.04, h * (0.1 + 0.3 * r)], at: [0.025 - d/2, w * (0.08 + 0.06 * i), h * 0.22], colour: "#c0503f", repeat: [3]}
    - {size: [0.002, 0.09, 0.09], at: [0.025 - d/2, w * (0.3 + 0.1 * r), h * (0.78 - 0.16 * i)], colour: any, repeat: [3]}

locker:
  synonyms: [lockers]
  depth: 0.48
  width: [0.62, 1.22]
  height: 1.8
  mass: 60
  against: wall
  clearance: 0.7
  material: metal
  colours: ["#5b7c99", "#aab0b5", "#6f9178", "#b5654a"]
  parts:
    - {size: [d - 0.03, w, h], at: [-0.015, 0, 0], colour: dark}
    - {size: [0.015, w / ni - 0.02, h - 0.13], at: [d/2 - 0.0225, w * ((i + 0.5) / ni - 0.5), 0.1], repeat: &doors ["max(1, w / 0.3)"]}
    - {size: [0.015, 0.025, 0.11], at: [d/2 - 0.0075, w * ((i + 0.78) / ni - 0.5), h * 0.52], colour: *black, repeat: *doors}
    - {size: [0.003, w / ni * 0.5, 0.018], at: [d/2 - 0.0135, w * ((i + 0.5) / ni - 0.5), h * 0.86 + 0.045 * j], colour: *black, repeat: ["max(1, w / 0.3)", 2]}

server_rack:
  synonyms: [server, server_cabinet]
  depth: [0.9, 1.05]
  width: 0.6
  height: [1.9, 2.05]
  mass: 250
  against: wall
  clearance: 0.9
  assorted: true
  material: metal
  colours: ["#26282c", "#33373d"]
  accents: ["#5fe08a", "#5fb8f0", "#f0b84a"]
  parts:
    - {size: [d - 0.03, w, h], at: [-0.015, 0, 0]}
    - {size: [0.03, 0.04, h], at: [d/2 - 0.015, w/2 - 0.02, 0], mirror: y}
    - {size: [0.016, w - 0.1, h * (0.06 + 0.055 * r)], at: [d/2 - 0.022, 0, h * (0.06 + 0.13 * i)], colour: "#7b828a", material: metal, repeat: [7]}
    - {size: [0.004, w * (0.05 + 0.15 * r), 0.018], at: [d/2 - 0.012, w * 0.25, h * (0.085 + 0.13 * i)], colour: any, material: glow, repeat: [7]}

vending_machine:
  synonyms: [snack_machine, drinks_machine]
  depth: [0.75, 0.85]
  width: [0.9, 1.0]
  height: 1.83
  mass: 280
  against: wall
  clearance: 0.9
  material: metal
  colours: ["#b5382f", "#2f5a8f", "#33373d"]
  accents: ["#e2533f", "#f0c23b", "#4fa35a", "#3b8dd4", "#ec8a30", "#8a5ab0"]
  parts:
    - {size: [d - 0.03, w, h], at: [-0.015, 0, 0]}
    - {size: [0.008, w * 0.66, h * 0.64], at: [d/2 - 0.026, -w * 0.11, h * 0.29], colour: "#dfe9ee", material: glow}
    - {size: [0.018, w * 0.11, h * 0.09], at: [d/2 - 0.013, w * (0.155 * i - 0.3425), h * (0.32 + 0.152 * j)], colour: any, repeat: [4, 4]}
    - {size: [0.022, w * 0.66, 0.02], at: [d/2 - 0.011, -w * 0.11, h * (0.32 + 0.152 * i) - 0.02], colour: *black, repeat: [4]}
    - {size: [0.012, w * 0.6, h * 0.1], at: [d/2 - 0.024, -w * 0.11, h * 0.12], colour: "#17181b"}
    - {size: [0.012, w * 0.16, h * 0.26], at: [d/2 - 0.024, w * 0.36, h * 0.48], colour: *chrome, material: metal}
    - {size: [0.004, w * 0.12, h * 0.04], at: [d/2 - 0.016, w * 0.36, h * 0.68], colour: "#7fd0e8", material: glow}

# The screens end with the desk, so a chair is drawn up to it as to any other.
cubicle:
  synonyms: [office_cubicle, carrel]
  depth: [0.8, 0.9]
  width: [1.5, 1.7]
  height: [1.2, 1.35]
  mass: 75
  clearance: 0.8
  palette: fabric
  material: fabric
  colours: ["#7f93a3", "#9aa39a", "#a39a8c"]
  accents: ["#f2dc6b", "#fafaf6", "#f2a9b8"]
  parts:
    - {size: [0.05, w, h - 0.02], at: [0.025 - d/2, 0, 0]}
    - {size: [d - 0.05, 0.05, h - 0.02], at: [0.025, w/2 - 0.025, 0], mirror: y}
    - {size: [0.05, w, 0.02], at: [0.025 - d/2, 0, h - 0.02], colour: *chrome, material: metal}
    - {size: [d - 0.05, 0.05, 0.02], at: [0.025, w/2 - 0.025, h - 0.02], colour: *chrome, material: metal, mirror: y}
    - {size: [d - 0.06, w - 0.1, 0.03], at: [0.02, 0, "min(0.72, h * 0.7)"], colour: "#d9c7a8", material: wood, surface: true}
    - {size: [d * 0.65, w * 0.22, h * 0.48], at: [0, w * 0.39 - 0.05, 0], colour: *white}
    - {size: [0.012, w * 0.1, 0.015], at: [d * 0.325 + 0.006, w * 0.39 - 0.05, h * (0.12 + 0.15 * i)], colour: *black, repeat: [3]}
    - {size: [0.003, 0.12, 0.14], at: [0.0515 - d/2, w * (0.11 * i - 0.38), h * (0.72 + 0.1 * r)], colour: any, repeat: [2]}
