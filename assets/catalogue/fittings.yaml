# What is built or plumbed into kitchens and bathrooms. docs/assets.md describes the format.

# Kitchen units are 0.6 m deep with a worktop at 0.9 m, so that side by side they make one run.
counter:
  synonyms: [kitchen_counter, worktop, countertop, kitchen_unit]
  depth: 0.6
  width: [0.9, 1.4]
  height: 0.9
  mass: 45
  against: wall
  clearance: 0.8
  fixed: true
  palette: paint
  colours: &paint ["#dfe3e0", "#7f9a94", "#c9b79c", "#52657a"]
  parts:
    - &plinth {size: [d - 0.1, w, 0.1], at: [-0.05, 0, 0], colour: &black "#2b2d31"}
    - &carcass {size: [d - 0.045, w, h - 0.14], at: [-0.0225, 0, 0.1], colour: dark}
    - &worktop {size: [d, w, 0.04], at: [0, 0, h - 0.04], colour: &granite "#d5d0c6", material: stone, surface: true}
    - {size: [0.02, w / ni - 0.012, h - 0.32], at: [d/2 - 0.035, w * ((i + 0.5) / ni - 0.5), 0.105], repeat: &doors ["max(1, w / 0.55 + 0.5)"]}
    - {size: [0.02, w / ni - 0.012, 0.155], at: [d/2 - 0.035, w * ((i + 0.5) / ni - 0.5), h - 0.203], repeat: *doors}
    - {size: [0.022, w / ni * 0.35, 0.014], at: [d/2 - 0.014, w * ((i + 0.5) / ni - 0.5), h - 0.13 - 0.15 * j], colour: &chrome "#9aa1a8", material: metal, repeat: ["max(1, w / 0.55 + 0.5)", 2]}

kitchen_sink:
  synonyms: [sink_unit]
  depth: 0.6
  width: [0.8, 1.0]
  height: 1.18
  mass: 45
  against: wall
  clearance: 0.8
  fixed: true
  palette: paint
  colours: *paint
  parts:
    - *plinth
    - {size: [d - 0.045, w, h - 0.56], at: [-0.0225, 0, 0.1], colour: dark}
    - {size: [0.02, w/2 - 0.012, h - 0.433], at: [d/2 - 0.035, w/4, 0.105], mirror: y}
    - {size: [0.022, w * 0.17, 0.014], at: [d/2 - 0.014, w/4, h - 0.41], colour: *chrome, material: metal, mirror: y}
    - {size: [d - 0.045, w * 0.2, 0.14], at: [-0.0225, w * 0.4, h - 0.46], colour: dark, mirror: y}
    - {size: [d, w * 0.2, 0.04], at: [0, w * 0.4, h - 0.32], colour: *granite, material: stone, mirror: y}
    - {size: [0.13, w * 0.6, 0.18], at: [0.065 - d/2, 0, h - 0.46], colour: *granite, material: stone}
    - {size: [0.08, w * 0.6, 0.04], at: [d/2 - 0.04, 0, h - 0.32], colour: *granite, material: stone}
    - {shape: wedge, size: [d * 0.5, w * 0.6, 0.13], at: [0.13 - d * 0.25, 0, h - 0.44], colour: *chrome, material: metal}
    - {size: [d - 0.175, w * 0.6, 0.06], at: [0.0425, 0, h - 0.46], colour: *chrome, material: metal}
    - {size: [0.028, 0.028, 0.255], at: [0.07 - d/2, 0, h - 0.28], colour: *chrome, material: metal}
    - {size: [0.22, 0.028, 0.025], at: [0.166 - d/2, 0, h - 0.025], colour: *chrome, material: metal}
    - {size: [0.028, 0.028, 0.04], at: [0.262 - d/2, 0, h - 0.065], colour: *chrome, material: metal}

# The worktop overhangs at the front, for stools, and the cupboards open at the back.
kitchen_island:
  synonyms: [island, breakfast_bar]
  depth: [0.85, 1.0]
  width: [1.4, 1.9]
  height: 0.9
  mass: 110
  clearance: 0.7
  fixed: true
  palette: paint
  colours: *paint
  parts:
    - *worktop
    - {size: [d * 0.72 - 0.14, w - 0.12, 0.1], at: [0.03 - d * 0.14, 0, 0], colour: *black}
    - {size: [d * 0.72 - 0.045, w - 0.1, h - 0.14], at: [0.0225 - d * 0.14, 0, 0.1], colour: dark}
    - {size: [d * 0.72, 0.03, h - 0.04], at: [0.015 - d * 0.14, w/2 - 0.035, 0], mirror: y}
    - {size: [0.02, (w - 0.1) / ni - 0.012, h - 0.155], at: [0.035 - d/2, (w - 0.1) * ((i + 0.5) / ni - 0.5), 0.105], repeat: *doors}
    - {size: [0.012, w - 0.1, h - 0.14], at: [d * 0.22 + 0.006, 0, 0.1]}
    - {size: [0.022, w / ni * 0.35, 0.014], at: [0.014 - d/2, (w - 0.1) * ((i + 0.5) / ni - 0.5), h - 0.13], colour: *chrome, material: metal, repeat: *doors}

stove:
  synonyms: [cooker, oven, hob]
  depth: 0.6
  width: 0.6
  height: 0.91
  mass: 50
  against: wall
  clearance: 0.8
  fixed: true
  material: metal
  colours: &appliance ["#e9ecee", "#b9bec3"]
  parts:
    - *plinth
    - {size: [d - 0.04, w, h - 0.125], at: [-0.02, 0, 0.1]}
    - {size: [d - 0.02, w, 0.015], at: [-0.01, 0, h - 0.025], colour: "#1d1e21"}
    - {shape: cylinder, size: [0.18, 0.18, 0.01], at: [d * (0.44 * j - 0.23), w * ((i + 0.5) / ni - 0.5) * 0.92, h - 0.01], colour: "#64676c", repeat: ["max(1, w / 0.29)", 2]}
    - {size: [0.012, w - 0.08, h * 0.46], at: [d/2 - 0.034, 0, h * 0.28], colour: "#1d1e21"}
    - {size: [0.028, w - 0.14, 0.02], at: [d/2 - 0.014, 0, h * 0.69], colour: *chrome, material: metal}
    - {size: [0.022, 0.035, 0.035], at: [d/2 - 0.029, w * (i - 1.5) * 0.2, h * 0.84], colour: *black, repeat: [4]}

fridge:
  synonyms: [refrigerator, freezer, fridge_freezer]
  depth: [0.62, 0.68]
  width: [0.6, 0.72]
  height: [1.65, 1.85]
  mass: 65
  against: wall
  clearance: 0.8
  material: metal
  colours: ["#e9ecee", "#b9bec3", "#e8e0c8"]
  parts:
    - {size: [d - 0.09, w, h], at: [-0.045, 0, 0]}
    - {size: [0.01, w - 0.02, h - 0.02], at: [d/2 - 0.085, 0, 0.01], colour: *black}
  variants:
    - - {size: [0.05, w, h * 0.33], at: [d/2 - 0.055, 0, h * 0.03]}
      - {size: [0.05, w, h * 0.63], at: [d/2 - 0.055, 0, h * 0.37]}
      - {size: [0.03, 0.022, h * (0.14 + 0.08 * i)], at: [d/2 - 0.015, 0.06 - w/2, h * (0.19 + 0.22 * i)], colour: &handle "#5f656b", material: metal, repeat: [2]}
      - {size: [0.004, 0.11, 0.14], at: [d/2 - 0.028, w * 0.25 * i, h * (0.76 - 0.06 * i)], turn: [20 * r - 10, 0, 0], colour: any, repeat: [2]}
    - - {size: [0.05, w, h * 0.66], at: [d/2 - 0.055, 0, h * 0.03]}
      - {size: [0.05, w, h * 0.3], at: [d/2 - 0.055, 0, h * 0.7]}
      - {size: [0.03, 0.022, h * (0.22 - 0.1 * i)], at: [d/2 - 0.015, w/2 - 0.06, h * (0.44 + 0.29 * i)], colour: *handle, material: metal, repeat: [2]}

dishwasher:
  depth: 0.6
  width: 0.6
  height: 0.9
  mass: 45
  against: wall
  clearance: 0.8
  fixed: true
  material: metal
  colours: *appliance
  parts:
    - *plinth
    - *carcass
    - *worktop
    - {size: [0.02, w - 0.012, h - 0.27], at: [d/2 - 0.035, 0, 0.105]}
    - {size: [0.02, w - 0.012, 0.11], at: [d/2 - 0.035, 0, h - 0.158], colour: *black}
    - {size: [0.004, w * 0.18, 0.03], at: [d/2 - 0.023, w * 0.25, h - 0.118], colour: &display "#7fd0e8", material: glow}
    - {size: [0.024, w * 0.75, 0.02], at: [d/2 - 0.013, 0, h - 0.23], colour: *handle, material: metal}

washing_machine:
  synonyms: [washer, dryer, tumble_dryer]
  depth: 0.6
  width: 0.6
  height: 0.85
  mass: 70
  against: wall
  clearance: 0.7
  fixed: true
  colours: ["#f1f3f4", "#d3d7da"]
  parts:
    - {size: [d - 0.04, w, h], at: [-0.02, 0, 0], surface: true}
    - {shape: cylinder, size: ["min(w * 0.74, h * 0.52)", "min(w * 0.74, h * 0.52)", 0.03], at: [d/2 - 0.025, 0, "h * 0.46 - min(w * 0.37, h * 0.26)"], turn: [0, 90, 0], colour: *chrome, material: metal}
    - {shape: cylinder, size: ["min(w * 0.57, h * 0.4)", "min(w * 0.57, h * 0.4)", 0.01], at: [d/2 - 0.005, 0, "h * 0.46 - min(w * 0.285, h * 0.2)"], turn: [0, 90, 0], colour: "#27323d"}
    - {size: [0.008, w * 0.3, h * 0.1], at: [d/2 - 0.036, -w * 0.3, h * 0.85], colour: dark}
    - {shape: cylinder, size: [0.065, 0.065, 0.025], at: [d/2 - 0.0275, 0, h * 0.86], turn: [0, 90, 0], colour: *chrome, material: metal}
    - {size: [0.006, w * 0.26, h * 0.06], at: [d/2 - 0.037, w * 0.28, h * 0.87], colour: *black}

wall_cabinet:
  synonyms: [wall_cupboard, wall_unit, kitchen_cabinet]
  depth: 0.35
  width: [0.6, 1.2]
  height: 0.7
  mass: 20
  against: wall
  fixed: true
  mount: 1.45
  palette: paint
  colours: *paint
  parts:
    - {size: [d - 0.042, w, h], at: [-0.021, 0, 0]}
    - {size: [0.002, w - 0.01, h - 0.01], at: [d/2 - 0.041, 0, 0.005], colour: dark}
    - {size: [0.018, w / ni - 0.012, h], at: [d/2 - 0.031, w * ((i + 0.5) / ni - 0.5), 0], repeat: *doors}
    - {size: [0.022, w / ni * 0.35, 0.014], at: [d/2 - 0.011, w * ((i + 0.5) / ni - 0.5), 0.06], colour: *chrome, material: metal, repeat: *doors}

# Bathrooms.
sink:
  synonyms: [basin, washbasin, bathroom_sink, vanity]
  depth: [0.48, 0.55]
  width: [0.55, 0.7]
  height: 1.0
  mass: 25
  against: wall
  clearance: 0.6
  fixed: true
  palette: wood
  material: wood
  colours: ["#c49a6c", "#7d5536", "#d3b58d"]
  parts:
    - {size: [d - 0.16, w - 0.1, 0.04], at: [0.04, 0, h - 0.26], colour: &bowl "#cfdde2"}
    - {size: [0.12, w, 0.12], at: [0.06 - d/2, 0, h - 0.26], colour: &china "#f6f7f6"}
    - {size: [0.04, w, 0.12], at: [d/2 - 0.02, 0, h - 0.26], colour: *china}
    - {size: [d - 0.16, 0.05, 0.12], at: [0.04, w/2 - 0.025, h - 0.26], colour: *china, mirror: y}
    - {size: [0.035, 0.035, 0.115], at: [0.06 - d/2, 0, h - 0.14], colour: *chrome, material: metal}
    - {size: [0.16, 0.035, 0.025], at: [0.1225 - d/2, 0, h - 0.025], colour: *chrome, material: metal}
  variants:
    - - {size: [d - 0.05, w - 0.02, h - 0.26], at: [-0.025, 0, 0], colour: dark}
      - {size: [0.02, w - 0.04, h * 0.31], at: [d/2 - 0.04, 0, h * (0.08 + 0.325 * i)], repeat: [2]}
      - {size: [0.02, w * 0.35, 0.014], at: [d/2 - 0.02, 0, h * (0.32 + 0.325 * i)], colour: *chrome, material: metal, repeat: [2]}
    - - {shape: cylinder, size: [0.2, 0.2, h - 0.36], at: [-d * 0.15, 0, 0], colour: *china}
      - shape: hull
        points: [[-0.5, -0.5, 0.5], [0.5, -0.5, 0.5], [0.5, 0.5, 0.5], [-0.5, 0.5, 0.5], [-0.5, -0.2, -0.5], [0.1, -0.2, -0.5], [0.1, 0.2, -0.5], [-0.5, 0.2, -0.5]]
        size: [d, w, 0.1]
        at: [0, 0, h - 0.36]
        colour: *china

toilet:
  synonyms: [wc, loo]
  depth: 0.68
  width: 0.4
  height: 0.78
  mass: 30
  against: wall
  clearance: 0.6
  fixed: true
  colours: ["#f4f6f6"]
  parts:
    - {size: [d * 0.55, w * 0.55, h * 0.48], at: [-d * 0.17, 0, 0]}
    - {size: [d * 0.26, w * 0.94, h * 0.46], at: [-d * 0.37, 0, h * 0.48]}
    - {size: [d * 0.28, w, h * 0.05], at: [-d * 0.36, 0, h * 0.94]}
    - {size: [0.04, 0.07, h * 0.01], at: [-d * 0.36, 0, h * 0.99], colour: *chrome, material: metal}
    - shape: hull
      points: [[-0.5, -0.4, 0.5], [-0.5, 0.4, 0.5], [-0.15, -0.5, 0.5], [-0.15, 0.5, 0.5], [0.15, -0.47, 0.5], [0.15, 0.47, 0.5],
        [0.38, -0.32, 0.5], [0.38, 0.32, 0.5], [0.5, -0.11, 0.5], [0.5, 0.11, 0.5],
        [-0.5, -0.25, -0.5], [-0.5, 0.25, -0.5], [0.02, -0.25, -0.5], [0.02, 0.25, -0.5], [0.14, -0.1, -0.5], [0.14, 0.1, -0.5]]
      size: [d * 0.72, w * 0.92, h * 0.44]
      at: [d * 0.12, 0, h * 0.06]
    - shape: hull
      points: &oval [[-0.5, -0.36, 0.5], [-0.5, 0.36, 0.5], [-0.15, -0.5, 0.5], [-0.15, 0.5, 0.5], [0.15, -0.47, 0.5], [0.15, 0.47, 0.5],
        [0.38, -0.32, 0.5], [0.38, 0.32, 0.5], [0.5, -0.11, 0.5], [0.5, 0.11, 0.5],
        [-0.5, -0.36, -0.5], [-0.5, 0.36, -0.5], [-0.15, -0.5, -0.5], [-0.15, 0.5, -0.5], [0.15, -0.47, -0.5], [0.15, 0.47, -0.5],
        [0.38, -0.32, -0.5], [0.38, 0.32, -0.5], [0.5, -0.11, -0.5], [0.5, 0.11, -0.5]]
      size: [d * 0.74, w * 0.97, h * 0.045]
      at: [d * 0.13, 0, h * 0.5]
      colour: "#ffffff"
    - {shape: hull, points: *oval, size: [d * 0.46, w * 0.6, 0.003], at: [d * 0.17, 0, h * 0.545], colour: "#a9bfc8"}

bathtub:
  synonyms: [bath, tub]
  depth: 0.72
  width: [1.5, 1.7]
  height: 0.68
  mass: 45
  against: corner
  clearance: 0.5
  fixed: true
  colours: ["#f4f6f6"]
  accents: &towels ["#6f9ab5", "#d9a58f", "#8fae98", "#d8c48a", "#5d6b80"]
  parts:
    - {size: [d - 0.16, w - 0.24, h * 0.52], at: [0, 0, 0], colour: "#a9d3e0", material: water}
    - {size: [0.08, w, h * 0.82], at: [d/2 - 0.045, 0, 0], mirror: x}
    - {size: [d - 0.17, 0.12, h * 0.82], at: [0, w/2 - 0.06, 0], mirror: y}
    - {shape: wedge, size: [w * 0.16, d - 0.17, h * 0.3], at: [0, w * 0.42 - 0.12, h * 0.52], turn: [0, 0, -90]}
    - {size: [0.035, 0.035, h * 0.14], at: [0, 0.06 - w/2, h * 0.82], colour: *chrome, material: metal}
    - {size: [0.035, 0.17, h * 0.04], at: [0, 0.1275 - w/2, h * 0.96], colour: *chrome, material: metal}
    - {size: [0.045, 0.045, 0.04], at: [0.11, 0.06 - w/2, h * 0.82], colour: *chrome, material: metal, mirror: x}
    - {size: [0.09, w * 0.22, h * 0.45], at: [d/2 - 0.045, w * 0.15, h * 0.385], colour: accent, material: fabric}

shower:
  synonyms: [shower_cubicle, shower_stall]
  depth: [0.8, 0.9]
  height: 2.05
  mass: 60
  against: corner
  clearance: 0.6
  fixed: true
  material: tile
  colours: ["#b9cfd4", "#d8d2c4", "#8fa9a3", "#9aa3ad"]
  parts:
    - {size: [d, w, 0.08], at: [0, 0, 0], colour: *china}
    - {size: [0.03, w, h - 0.08], at: [0.015 - d/2, 0, 0.08]}
    - {size: [d - 0.07, 0.01, h - 0.2], at: [-0.005, w/2 - 0.025, 0.08], colour: &glass "#cfe6ec", material: glass, mirror: y}
    - {size: [0.01, w - 0.08, h - 0.2], at: [d/2 - 0.025, 0, 0.08], colour: *glass, material: glass}
    - {size: [0.03, 0.03, h - 0.2], at: [d/2 - 0.025, w/2 - 0.025, 0.08], colour: *chrome, material: metal, mirror: y}
    - {size: [0.03, w - 0.02, 0.025], at: [d/2 - 0.025, 0, h - 0.12], colour: *chrome, material: metal}
    - {size: [0.02, 0.02, 0.25], at: [d/2 - 0.01, w * 0.3, h * 0.45], colour: *chrome, material: metal}
    - {size: [0.025, 0.025, h * 0.47], at: [0.0425 - d/2, 0, h * 0.5], colour: *handle, material: metal}
    - {size: [0.05, 0.24, 0.05], at: [0.055 - d/2, 0, h * 0.49], colour: *handle, material: metal}
    - {size: [d * 0.4, 0.025, 0.025], at: [0.03 - d * 0.3, 0, h * 0.97], colour: *handle, material: metal}
    - {shape: cylinder, size: [0.22, 0.22, 0.025], at: [-d * 0.1, 0, h * 0.97 - 0.025], colour: *handle, material: metal}

radiator:
  synonyms: [heater]
  depth: 0.1
  width: [0.7, 1.2]
  height: [0.6, 0.72]
  mass: 22
  against: wall
  fixed: true
  colours: ["#f1f0ec", "#e2ded4"]
  parts:
    - {size: [0.02, 0.02, h * 0.25], at: [0, w/2 - 0.02, 0], colour: *chrome, material: metal, mirror: y}
    - {size: [d * 0.4, w, h * 0.72], at: [0, 0, h * 0.24], colour: dark}
    - {size: [d, w / ni * 0.72, h * 0.8], at: [0, w * ((i + 0.5) / ni - 0.5), h * 0.2], repeat: ["max(2, w / 0.09)"]}

towel_rail:
  synonyms: [towel_rack, towel_warmer]
  depth: 0.1
  width: [0.5, 0.6]
  height: [0.7, 0.9]
  mass: 6
  against: wall
  fixed: true
  mount: 0.7
  material: fabric
  colours: *towels
  parts:
    - {size: [0.03, 0.03, h], at: [0.01, w/2 - 0.015, 0], colour: *chrome, material: metal, mirror: y}
    - {size: [d/2 - 0.005, 0.02, 0.02], at: [-d/4 - 0.0025, w/2 - 0.015, h * 0.85], colour: *chrome, material: metal, mirror: y}
    - {size: [0.018, w - 0.06, 0.018], at: [0.01, 0, h * (0.06 + 0.172 * i)], colour: *chrome, material: metal, repeat: [6]}
    - {size: [d/2, w * 0.6, h * 0.52], at: [d * 0.2, 0, h * 0.27]}
    - {size: [d * 0.05, w * 0.6, h * 0.05], at: [d * 0.475, 0, h * 0.33], colour: "#f3f0ea", material: fabric}
