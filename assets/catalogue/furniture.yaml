# The furniture of a home. docs/assets.md describes the format.

# Tables. Legs keep to the corners or the middle, so that chairs tuck under.
table:
  depth: [0.75, 0.85]
  width: [1.1, 1.3]
  height: 0.75
  mass: 18
  palette: wood
  material: wood
  colours: &wood ["#a9794e", "#c49a6c", "#7d5536", "#d3b58d", "#5f4330"]
  parts:
    - &top {size: [d, w, 0.035], at: [0, 0, h - 0.035], surface: true}
  variants:
    - - &legs {size: [0.05, 0.05, h - 0.035], at: [d/2 - 0.05, w/2 - 0.05, 0], mirror: xy}
      - &apron {size: [d - 0.08, w - 0.08, 0.06], at: [0, 0, h - 0.095], colour: dark}
    - - &steel_legs {size: [0.03, 0.03, h - 0.035], at: [d/2 - 0.04, w/2 - 0.04, 0], colour: &black "#2b2d31", material: metal, mirror: xy}
      - &steel_rails {size: [d - 0.11, 0.03, 0.03], at: [0, w/2 - 0.04, 0], colour: *black, material: metal, mirror: y}

dining_table:
  synonyms: [kitchen_table, dinner_table]
  depth: [0.85, 0.95]
  width: [1.4, 1.7]
  height: 0.75
  mass: 30
  palette: wood
  material: wood
  colours: *wood
  parts: [*top]
  variants:
    - [*legs, *apron]
    - - {size: [0.065, 0.065, h - 0.035], at: [d/2 - 0.06, w/2 - 0.06, 0], colour: &white "#efece5", mirror: xy}
      - {size: [d - 0.09, w - 0.09, 0.07], at: [0, 0, h - 0.105], colour: *white}
    - - *steel_legs
      - {size: [d - 0.07, w - 0.07, 0.03], at: [0, 0, h - 0.065], colour: *black, material: metal}

round_table:
  synonyms: [pedestal_table]
  depth: [0.95, 1.15]
  height: 0.75
  mass: 24
  palette: wood
  material: wood
  colours: *wood
  parts:
    - &round_top {shape: cylinder, size: [d, d, 0.03], at: [0, 0, h - 0.03], surface: true}
  variants:
    - - {shape: cylinder, size: [d * 0.12, d * 0.12, h - 0.08], at: [0, 0, 0.05], colour: dark}
      - {size: [d * 0.62, 0.08, 0.05], at: [0, 0, 0], turn: [0, 0, 45], colour: dark, mirror: y}
    - - {shape: cylinder, size: [d * 0.08, d * 0.08, h - 0.06], at: [0, 0, 0.03], colour: *white}
      - {shape: cone, size: [d * 0.52, d * 0.52, 0.14], at: [0, 0, 0.03], colour: *white}
      - {shape: cylinder, size: [d * 0.54, d * 0.54, 0.03], at: [0, 0, 0], colour: *white}

coffee_table:
  synonyms: [low_table]
  depth: [0.5, 0.6]
  width: [0.9, 1.1]
  height: [0.38, 0.44]
  mass: 12
  palette: wood
  material: wood
  colours: *wood
  parts: [*top]
  variants:
    - - *legs
      - &low_shelf {size: [d - 0.08, w - 0.08, 0.02], at: [0, 0, h * 0.25], colour: dark}
    - [*steel_legs, *steel_rails]
    - - {size: [d, 0.04, h - 0.035], at: [0, w/2 - 0.02, 0], mirror: y}
      - {size: [d - 0.04, w - 0.08, 0.03], at: [0, 0, h * 0.2], colour: dark}

side_table:
  synonyms: [end_table, occasional_table]
  depth: [0.4, 0.48]
  height: [0.48, 0.56]
  mass: 6
  palette: wood
  material: wood
  colours: *wood
  variants:
    - - *top
      - {size: [0.035, 0.035, h - 0.035], at: [d/2 - 0.04, w/2 - 0.04, 0], mirror: xy}
      - {size: [d - 0.07, w - 0.07, 0.02], at: [0, 0, h * 0.25], colour: dark}
    - - *round_top
      - {size: [0.02, 0.02, h - 0.03], at: [d * 0.31, d * 0.31, 0], colour: *black, material: metal, mirror: xy}
      - {size: [d * 0.88, 0.014, 0.014], at: [0, 0, h * 0.25], turn: [0, 0, 45], colour: *black, material: metal, mirror: y}

console_table:
  synonyms: [hall_table, dressing_table]
  depth: [0.32, 0.38]
  width: [0.9, 1.2]
  height: 0.8
  mass: 14
  against: wall
  clearance: 0.5
  palette: wood
  material: wood
  colours: *wood
  parts:
    - *top
    - {size: [d - 0.07, w - 0.07, 0.11], at: [0, 0, h - 0.145], colour: dark}
    - {size: [0.012, w/2 - 0.1, 0.085], at: [d/2 - 0.029, w/4 - 0.04, h - 0.133], colour: light, mirror: y}
    - {size: [0.02, 0.025, 0.025], at: [d/2 - 0.013, w/4 - 0.04, h - 0.103], colour: &brass "#b8965a", material: metal, mirror: y}
  variants:
    - [*legs, *low_shelf]
    - [*steel_legs, *steel_rails]

desk:
  synonyms: [writing_desk, workstation, computer_desk, office_desk]
  depth: [0.6, 0.7]
  width: [1.2, 1.5]
  height: 0.75
  mass: 28
  against: wall
  clearance: 0.7
  palette: wood
  material: wood
  colours: *wood
  parts: [*top]
  variants:
    - - {size: [d - 0.04, 0.03, h - 0.035], at: [0, 0.025 - w/2, 0]}
      - {size: [d - 0.06, w * 0.22, h - 0.035], at: [-0.01, w * 0.39 - 0.01, 0]}
      - {size: [0.02, w * 0.78 - 0.05, h * 0.4], at: [0.05 - d/2, 0.015 - w * 0.11, h * 0.6 - 0.035], colour: dark}
      - {size: [0.018, w * 0.2, h * 0.27], at: [d/2 - 0.031, w * 0.39 - 0.01, h * (0.08 + 0.29 * i)], colour: light, repeat: [3]}
      - {size: [0.02, w * 0.08, 0.014], at: [d/2 - 0.012, w * 0.39 - 0.01, h * (0.26 + 0.29 * i)], colour: *black, material: metal, repeat: [3]}
    - - *steel_legs
      - *steel_rails
      - {size: [0.015, w - 0.11, h * 0.3], at: [0.04 - d/2, 0, h * 0.7 - 0.035], colour: *white}

# Seats.
chair:
  synonyms: [dining_chair, kitchen_chair, seat]
  depth: 0.44
  width: 0.44
  height: 0.88
  mass: 5
  palette: wood
  material: wood
  colours: *wood
  accents: &fabric ["#5b7c99", "#8a8f94", "#a8624d", "#5f7f6b", "#c2a65a", "#c9bda8", "#46546b"]
  parts:
    - {size: [0.035, 0.035, h/2 - 0.02], at: [d/2 - 0.025, w/2 - 0.025, 0], mirror: y}
    - {size: [0.035, 0.035, h], at: [0.025 - d/2, w/2 - 0.025, 0], mirror: y}
  variants:
    - - &wooden_seat {size: [d, w, 0.035], at: [0, 0, h/2 - 0.02]}
      - {size: [0.02, w - 0.085, h * 0.075], at: [0.025 - d/2, 0, h * (0.64 + 0.135 * i)], repeat: [3]}
    - - {size: [d, w, 0.06], at: [0, 0, h/2 - 0.03], colour: accent, material: fabric}
      - {size: [0.045, w - 0.085, h * 0.3], at: [0.03 - d/2, 0, h * 0.68], colour: accent, material: fabric}
    - - *wooden_seat
      - {size: [0.025, w - 0.085, h * 0.1], at: [0.025 - d/2, 0, h * 0.89]}
      - {size: [0.015, 0.03, h * 0.39 - 0.015], at: [0.025 - d/2, (i - 1) * w * 0.21, h/2 + 0.015], repeat: [3]}

stool:
  depth: 0.36
  height: 0.48
  mass: 4
  palette: wood
  material: wood
  colours: *wood
  parts:
    - {shape: cylinder, size: [d, d, 0.04], at: [0, 0, h - 0.04]}
    - {size: [0.035, 0.035, h - 0.04], at: [d * 0.27, d * 0.27, 0], colour: dark, mirror: xy}
    - {size: [d * 0.76, 0.02, 0.025], at: [0, 0, h * 0.3], turn: [0, 0, 45], colour: dark, mirror: y}

bar_stool:
  synonyms: [high_stool, counter_stool, barstool]
  depth: 0.38
  height: [0.65, 0.72]
  mass: 6
  material: fabric
  colours: ["#8a5a3a", "#3a3d42", "#a8624d", "#c9bda8"]
  parts:
    - {shape: cylinder, size: [d, d, 0.06], at: [0, 0, h - 0.06]}
  variants:
    - - {size: [0.025, 0.025, h - 0.06], at: [d * 0.31, d * 0.31, 0], colour: *black, material: metal, mirror: xy}
      - {size: [d * 0.62, 0.018, 0.018], at: [0, d * 0.31, h * 0.33], colour: *black, material: metal, mirror: y}
      - {size: [0.018, d * 0.62, 0.018], at: [d * 0.31, 0, h * 0.33], colour: *black, material: metal, mirror: x}
    - - {shape: cylinder, size: [d, d, 0.025], at: [0, 0, 0], colour: &steel "#b4b9be", material: metal}
      - {shape: cylinder, size: [0.05, 0.05, h - 0.085], at: [0, 0, 0.025], colour: *steel, material: metal}
      - {size: [d * 0.35, 0.02, 0.02], at: [d * 0.175, 0, h * 0.35], colour: *steel, material: metal}
      - {size: [0.02, d * 0.65, 0.02], at: [d * 0.35, 0, h * 0.35], colour: *steel, material: metal}

sofa:
  synonyms: [couch, settee, loveseat]
  depth: [0.85, 0.95]
  width: [1.8, 2.2]
  height: [0.78, 0.88]
  mass: 55
  against: wall
  clearance: 0.5
  palette: fabric
  material: fabric
  colours: *fabric
  accents: &cushions ["#e8e2d4", "#d1a646", "#b5654a", "#3f5766", "#8fa58a"]
  parts:
    - &runners {size: [d - 0.1, 0.05, h * 0.08], at: [0, w/2 - 0.09, 0], colour: &walnut "#4d382a", material: wood, mirror: y}
    - &base {size: [d - 0.02, w - 0.02, h * 0.27], at: [0, 0, h * 0.08], colour: dark}
    - &back {size: [d * 0.16, w - 0.04, h * 0.65], at: [-d * 0.42, 0, h * 0.35]}
    - &seats
      shape: hull
      points: &soft [[-0.5, -0.5, -0.5], [0.5, -0.5, -0.5], [0.5, 0.5, -0.5], [-0.5, 0.5, -0.5],
        [-0.5, -0.5, 0.25], [0.5, -0.5, 0.25], [0.5, 0.5, 0.25], [-0.5, 0.5, 0.25],
        [-0.45, -0.45, 0.5], [0.45, -0.45, 0.5], [0.45, 0.45, 0.5], [-0.45, 0.45, 0.5]]
      size: [d * 0.84, (w - 0.32) / ni - 0.008, h * 0.19]
      at: [d * 0.08, (w - 0.32) * ((i + 0.5) / ni - 0.5), h * 0.35]
      repeat: &places ["max(1, w / 0.64)"]
    - &back_cushions
      shape: hull
      points: *soft
      size: [h * 0.46, (w - 0.32) / ni - 0.008, d * 0.17]
      at: [-d * 0.25, (w - 0.32) * ((i + 0.5) / ni - 0.5), h * 0.5]
      turn: [0, 78, 0]
      repeat: *places
    - &scatter {shape: hull, points: *soft, size: [h * 0.38, h * 0.4, 0.1], at: [-d * 0.06, w/2 - 0.37, h * 0.52], turn: [0, 66, -18], colour: accent, material: fabric, mirror: y}
  variants:
    - - &square_arms {size: [d - 0.03, 0.16, h * 0.58], at: [0.015, w/2 - 0.08, h * 0.12], mirror: y}
    - &rolled_arms
      - {size: [d - 0.04, 0.13, h * 0.52], at: [0.015, w/2 - 0.07, h * 0.12], mirror: y}
      - {shape: cylinder, size: [0.17, 0.17, d - 0.03], at: [0.015, w/2 - 0.085, h * 0.64 - 0.085], turn: [0, 90, 0], mirror: y}

corner_sofa:
  synonyms: [sectional, sectional_sofa, l_shaped_sofa]
  depth: [1.5, 1.65]
  width: [2.4, 2.8]
  height: [0.8, 0.86]
  mass: 95
  against: wall
  clearance: 0.4
  palette: fabric
  material: fabric
  colours: *fabric
  accents: *cushions
  parts:
    - {size: [d * 0.5, 0.05, h * 0.08], at: [-d * 0.22, 0.09 - w/2, 0], colour: *walnut, material: wood}
    - {size: [d - 0.1, w * 0.22, h * 0.08], at: [0, w * 0.39 - 0.19, 0], colour: *walnut, material: wood}
    - {size: [d * 0.56 - 0.02, w - 0.02, h * 0.27], at: [-d * 0.22, 0, h * 0.08], colour: dark}
    - {size: [d * 0.44, (w - 0.32) / 3, h * 0.27], at: [d * 0.28 - 0.01, (w - 0.32) / 3, h * 0.08], colour: dark}
    - {size: [d * 0.09, w - 0.04, h * 0.65], at: [-d * 0.455, 0, h * 0.35]}
    - {size: [d * 0.56 - 0.03, 0.16, h * 0.58], at: [0.015 - d * 0.22, w/2 - 0.08, h * 0.12], mirror: y}
    - {shape: hull, points: *soft, size: [d * 0.47, (w - 0.32) / 3 - 0.008, h * 0.19], at: [-d * 0.175, -i * (w - 0.32) / 3, h * 0.35], repeat: [2]}
    - {shape: hull, points: *soft, size: [d * 0.91, (w - 0.32) / 3 - 0.008, h * 0.19], at: [d * 0.045, (w - 0.32) / 3, h * 0.35]}
    - {shape: hull, points: *soft, size: [h * 0.46, (w - 0.32) / 3 - 0.008, 0.15], at: [0.08 - d * 0.41, (i - 1) * (w - 0.32) / 3, h * 0.5], turn: [0, 78, 0], repeat: [3]}
    - {<<: *scatter, at: [0.26 - d * 0.41, w/2 - 0.37, h * 0.52]}

armchair:
  synonyms: [easy_chair, lounge_chair, recliner]
  depth: [0.78, 0.86]
  width: [0.8, 0.9]
  height: [0.8, 0.9]
  mass: 25
  against: wall
  clearance: 0.5
  palette: fabric
  material: fabric
  colours: *fabric
  parts: [*runners, *base, *back, *seats, *back_cushions]
  variants: [[*square_arms], *rolled_arms]

pouffe:
  synonyms: [pouf, ottoman, footstool]
  depth: [0.45, 0.55]
  height: [0.36, 0.42]
  mass: 5
  palette: fabric
  material: fabric
  colours: *fabric
  variants:
    - - {shape: cylinder, size: [d * 0.9, d * 0.9, h * 0.1], at: [0, 0, 0], colour: *walnut, material: wood}
      - {shape: cylinder, size: [d * 0.97, d * 0.97, h * 0.62], at: [0, 0, h * 0.1], colour: dark}
      - {shape: cylinder, size: [d, d, h * 0.2], at: [0, 0, h * 0.72]}
      - {shape: cone, size: [d, d, h * 0.08], at: [0, 0, h * 0.92]}
    - - {size: [0.04, 0.04, h * 0.2], at: [d/2 - 0.05, w/2 - 0.05, 0], colour: *walnut, material: wood, mirror: xy}
      - {size: [d - 0.02, w - 0.02, h * 0.42], at: [0, 0, h * 0.2], colour: dark}
      - {shape: hull, points: *soft, size: [d, w, h * 0.38], at: [0, 0, h * 0.62]}

# Beds. The head is at the back.
bed:
  synonyms: [double_bed, queen_bed, king_bed]
  depth: [2.0, 2.1]
  width: [1.35, 1.6]
  height: [0.9, 1.05]
  mass: 60
  against: wall
  clearance: 0.5
  palette: fabric
  material: fabric
  colours: *fabric
  accents: *wood
  parts: &bedding
    - {size: [d - 0.13, w - 0.07, h * 0.19], at: [0.005, 0, h * 0.32], colour: &linen "#f3f0ea", material: fabric}
    - {shape: hull, points: *soft, size: [d * 0.66, w - 0.01, h * 0.24], at: [d * 0.17 - 0.045, 0, h * 0.32]}
    - {size: [d * 0.1, w * 0.94, h * 0.09], at: [-d * 0.15, 0, h * 0.48], colour: "#fbfaf7", material: fabric}
    - {size: [d * 0.2, w, h * 0.21], at: [d * 0.28, 0, h * 0.36], colour: dark}
    - shape: hull
      points: *soft
      size: [d * 0.18, w * 0.8 / ni, 0.11]
      at: [0.08 - d * 0.41, w * 0.88 * ((i + 0.5) / ni - 0.5), h * 0.49]
      turn: [0, 12, 0]
      colour: "#ffffff"
      material: fabric
      repeat: ["max(1, floor(w / 0.6))"]
  variants: &bedsteads
    - - {size: [d - 0.1, w - 0.02, h * 0.17], at: [0.01, 0, h * 0.15], colour: accent, material: wood}
      - {size: [0.06, w, h], at: [0.03 - d/2, 0, 0], colour: accent, material: wood}
      - {size: [0.04, w, h * 0.48], at: [d/2 - 0.02, 0, 0], colour: accent, material: wood}
    - - {size: [d - 0.06, w - 0.02, h * 0.32], at: [0.03, 0, 0], colour: &oatmeal "#b9b0a2", material: fabric}
      - {size: [0.06, w, h], at: [0.03 - d/2, 0, 0], colour: *oatmeal, material: fabric}
      - {shape: hull, points: *soft, size: [h * 0.48, w / 3 - 0.02, 0.04], at: [0.08 - d/2, (i - 1) * w / 3, h/2], turn: [0, 90, 0], colour: *oatmeal, material: fabric, repeat: [3]}
    - - {size: [d - 0.06, w - 0.02, h * 0.12], at: [0.03, 0, h * 0.2], colour: accent, material: wood}
      - {size: [0.06, 0.06, h], at: [0.03 - d/2, w/2 - 0.03, 0], colour: accent, material: wood, mirror: y}
      - {size: [0.06, 0.06, h * 0.2], at: [d/2 - 0.04, w/2 - 0.05, 0], colour: accent, material: wood, mirror: y}
      - {size: [0.03, w - 0.12, h * 0.12], at: [0.03 - d/2, 0, h * (0.48 + 0.18 * i)], colour: accent, material: wood, repeat: [3]}

single_bed:
  synonyms: [twin_bed]
  depth: [1.98, 2.05]
  width: [0.92, 1.0]
  height: [0.85, 0.95]
  mass: 38
  against: wall
  clearance: 0.5
  palette: fabric
  material: fabric
  colours: *fabric
  accents: *wood
  parts: *bedding
  variants: *bedsteads

bunk_bed:
  synonyms: [bunk, bunkbed]
  depth: [2.0, 2.05]
  width: [0.95, 1.0]
  height: [1.6, 1.7]
  mass: 70
  against: wall
  clearance: 0.5
  palette: wood
  material: wood
  colours: *wood
  accents: *fabric
  parts:
    - {size: [0.06, 0.06, h], at: [d/2 - 0.03, w/2 - 0.03, 0], mirror: xy}
    - {size: [d - 0.02, w - 0.02, 0.12], at: [0, 0, h * (0.12 + 0.56 * i)], repeat: [2]}
    - {size: [d - 0.12, w - 0.1, 0.11], at: [0, 0, h * (0.12 + 0.56 * i) + 0.12], colour: *linen, material: fabric, repeat: [2]}
    - {shape: hull, points: *soft, size: [d * 0.68, w - 0.06, 0.16], at: [d * 0.16 - 0.05, 0, h * (0.12 + 0.56 * i) + 0.12], colour: any, material: fabric, repeat: [2]}
    - {shape: hull, points: *soft, size: [d * 0.17, w * 0.6, 0.09], at: [-d * 0.36, 0, h * (0.12 + 0.56 * i) + 0.23], colour: "#ffffff", material: fabric, repeat: [2]}
    - {size: [d - 0.12, 0.025, 0.08], at: [0, w/2 - 0.03, h - 0.1], mirror: y}
    - {size: [0.025, w - 0.12, 0.08], at: [0.03 - d/2, 0, h - 0.1]}
    - {size: [0.03, w - 0.12, 0.05], at: [d/2 - 0.03, 0, h * (0.3 + 0.135 * i)], repeat: [3]}

cot:
  synonyms: [crib, baby_bed]
  depth: [0.66, 0.72]
  width: [1.25, 1.4]
  height: 0.9
  mass: 22
  against: wall
  clearance: 0.6
  colours: ["#efece5", "#d3b58d", "#b9c7c0"]
  accents: ["#b8cfe0", "#e8c4c0", "#e6d79c", "#bcd4b8"]
  parts:
    - {size: [d, 0.035, h], at: [0, w/2 - 0.0175, 0], mirror: y}
    - {size: [d - 0.02, w - 0.07, 0.06], at: [0, 0, h * 0.25]}
    - {size: [d - 0.08, w - 0.08, 0.09], at: [0, 0, h * 0.25 + 0.06], colour: *linen, material: fabric}
    - {size: [d - 0.07, w * 0.5, 0.09], at: [0, w * 0.17, h * 0.25 + 0.08], colour: accent, material: fabric}
    - {size: [0.03, w - 0.07, 0.04], at: [d/2 - 0.022, 0, h - 0.07], mirror: x}
    - {size: [0.015, 0.035, h * 0.75 - 0.13], at: [d/2 - 0.022, w * ((i + 1) / (ni + 1) - 0.5), h * 0.25 + 0.06], mirror: x, repeat: [w / 0.16]}

# Storage.
nightstand:
  synonyms: [bedside_table, night_table, bedside_cabinet]
  depth: 0.38
  width: [0.4, 0.46]
  height: [0.48, 0.55]
  mass: 10
  against: wall
  palette: wood
  material: wood
  colours: *wood
  parts:
    - &lid {size: [d, w, 0.025], at: [0, 0, h - 0.025], surface: true}
  variants:
    - - &carcass {size: [d - 0.04, w - 0.02, h - 0.025], at: [-0.02, 0, 0], colour: dark}
      - {size: [0.018, w - 0.05, h * 0.39], at: [d/2 - 0.031, 0, h * (0.11 + 0.42 * i)], repeat: [2]}
      - {size: [0.02, 0.03, 0.03], at: [d/2 - 0.012, 0, h * (0.28 + 0.42 * i)], colour: *brass, material: metal, repeat: [2]}
    - - {size: [0.035, 0.035, h * 0.6], at: [d/2 - 0.06, w/2 - 0.04, 0], mirror: xy}
      - {size: [d - 0.04, w - 0.02, h * 0.4 - 0.025], at: [-0.02, 0, h * 0.6]}
      - {size: [0.018, w - 0.06, h * 0.27], at: [d/2 - 0.031, 0, h * 0.64], colour: *white}
      - {size: [0.02, 0.03, 0.03], at: [d/2 - 0.012, 0, h * 0.75], colour: *brass, material: metal}

wardrobe:
  synonyms: [armoire]
  depth: [0.56, 0.62]
  width: [1.0, 1.5]
  height: [1.85, 2.05]
  mass: 70
  against: wall
  clearance: 0.7
  palette: wood
  material: wood
  colours: *wood
  parts:
    - {size: [d, w, 0.025], at: [0, 0, h - 0.025]}
    - *carcass
    - {size: [0.02, 0.015, 0.22], at: [d/2 - 0.012, (w - 0.04) * ((i + 0.85 - 0.7 * (i % 2)) / ni - 0.5), h * 0.47], colour: *black, material: metal, repeat: &doors ["max(2, floor(w / 0.44))"]}
  variants:
    - - &tall_doors {size: [0.018, (w - 0.04) / ni - 0.012, h - 0.12], at: [d/2 - 0.031, (w - 0.04) * ((i + 0.5) / ni - 0.5), 0.08], repeat: *doors}
    - - {<<: *tall_doors, colour: *white}
    - - {size: [0.018, (w - 0.04) / ni - 0.012, h * 0.72 - 0.04], at: [d/2 - 0.031, (w - 0.04) * ((i + 0.5) / ni - 0.5), h * 0.28], repeat: *doors}
      - {size: [0.018, w - 0.052, h * 0.11], at: [d/2 - 0.031, 0, h * (0.04 + 0.12 * i)], repeat: [2]}
      - {size: [0.02, 0.22, 0.015], at: [d/2 - 0.012, 0, h * (0.1 + 0.12 * i)], colour: *black, material: metal, repeat: [2]}

dresser:
  synonyms: [chest_of_drawers, drawers, bureau]
  depth: [0.44, 0.5]
  width: [0.8, 1.1]
  height: [0.8, 1.0]
  mass: 38
  against: wall
  clearance: 0.6
  palette: wood
  material: wood
  colours: *wood
  parts: [*lid, *carcass]
  variants:
    - - &drawers {size: [0.018, w - 0.06, (h - 0.1) / ni - 0.015], at: [d/2 - 0.031, 0, 0.075 + i * (h - 0.1) / ni], repeat: &tiers ["max(1, h / 0.23)"]}
      - {size: [0.02, 0.03, 0.03], at: [d/2 - 0.012, w/4, 0.055 + (i + 0.5) * (h - 0.1) / ni], colour: *brass, material: metal, mirror: y, repeat: *tiers}
    - - {<<: *drawers, colour: *white}
      - {size: [0.02, w * 0.25, 0.015], at: [d/2 - 0.012, 0, 0.07 + (i + 0.6) * (h - 0.1) / ni], colour: *black, material: metal, repeat: *tiers}

cabinet:
  synonyms: [cupboard, sideboard, credenza]
  depth: [0.42, 0.48]
  width: [0.8, 1.2]
  height: [0.75, 0.9]
  mass: 32
  against: wall
  clearance: 0.6
  palette: wood
  material: wood
  colours: *wood
  accents: ["#efece5", "#7f9a94", "#4a5a6b", "#c9b79c"]
  parts:
    - *lid
    - {size: [0.02, 0.015, 0.1], at: [d/2 - 0.012, (w - 0.04) * ((i + 0.85 - 0.7 * (i % 2)) / ni - 0.5), h * 0.55], colour: *brass, material: metal, repeat: *doors}
  variants:
    - [*carcass, *tall_doors]
    - - {size: [0.04, 0.04, h * 0.2], at: [d/2 - 0.07, w/2 - 0.07, 0], colour: dark, mirror: xy}
      - {size: [d - 0.04, w - 0.02, h * 0.8 - 0.025], at: [-0.02, 0, h * 0.2]}
      - {size: [0.018, (w - 0.04) / ni - 0.012, h * 0.8 - 0.06], at: [d/2 - 0.031, (w - 0.04) * ((i + 0.5) / ni - 0.5), h * 0.2 + 0.02], colour: accent, repeat: *doors}

bookshelf:
  synonyms: [bookcase, shelf, shelving, rack]
  depth: [0.32, 0.36]
  width: [0.8, 1.1]
  height: [1.6, 1.9]
  mass: 60
  against: wall
  clearance: 0.6
  assorted: true
  palette: wood
  material: wood
  colours: *wood
  accents: ["#9c4a3e", "#46688a", "#d1a646", "#5c8458", "#e8e2d4", "#34404f", "#b9774d", "#7a5a78"]
  parts:
    - {size: [d, 0.03, h - 0.025], at: [0, w/2 - 0.015, 0], mirror: y}
    - {size: [0.015, w - 0.06, h - 0.025], at: [0.0075 - d/2, 0, 0], colour: dark}
    - *lid
    - {size: [d - 0.02, w - 0.06, 0.06], at: [0.005, 0, 0]}
    - {size: [d - 0.02, w - 0.06, 0.025], at: [0.005, 0, 0.035 + (i + 1) * (h - 0.06) / (ni + 1)], surface: true, repeat: ["max(1, h / 0.34) - 1"]}
    # Books fill two thirds of each board, from the left and the right in turn.
    - size: [d * (0.55 + 0.2 * s), (w - 0.06) * 0.68 / nj - 0.003, (h - 0.06) / ni * (0.48 + 0.28 * r)]
      at: [0, (1 - 2 * (i % 2)) * (w - 0.06) * (0.5 - 0.68 * (j + 0.5) / nj), 0.06 + i * (h - 0.06) / ni]
      colour: any
      repeat: ["max(1, h / 0.34)", "min(12, max(2, w / 0.17))"]

tv:
  synonyms: [television, tv_stand, tv_unit, telly]
  depth: 0.4
  width: [1.2, 1.5]
  height: [1.1, 1.2]
  mass: 35
  against: wall
  clearance: 0.5
  palette: wood
  material: wood
  colours: *wood
  parts:
    - {size: [d - 0.08, 0.04, h * 0.07], at: [0, w/2 - 0.1, 0], colour: *black, mirror: y}
    - {size: [d - 0.02, w, h * 0.3], at: [-0.01, 0, h * 0.07]}
    - {size: [0.006, w * 0.32, h * 0.1], at: [d/2 - 0.017, 0, h * (0.1 + 0.13 * i)], colour: "#2a221c", repeat: [2]}
    - {size: [d * 0.45, w * 0.25, 0.012], at: [-0.03, 0, h * 0.37], colour: *black}
    - {size: [0.025, 0.08, h * 0.08], at: [-0.04, 0, h * 0.37], colour: *black}
    - {size: [0.035, w * 0.84, h * 0.57], at: [-0.03, 0, h * 0.43], colour: "#17181b"}
    - {size: [0.004, w * 0.84 - 0.03, h * 0.57 - 0.035], at: [-0.0105, 0, h * 0.43 + 0.02], colour: "#2c3a4a"}
  variants:
    - - &tv_doors {size: [0.02, w * 0.3, h * 0.26], at: [d/2 - 0.01, w * 0.335, h * 0.09], colour: light, mirror: y}
    - - {<<: *tv_doors, colour: *white}

piano:
  synonyms: [upright_piano]
  depth: 0.6
  width: [1.45, 1.52]
  height: [1.15, 1.28]
  mass: 210
  against: wall
  clearance: 0.8
  colours: ["#232326", "#4a2e22", "#6b4630"]
  parts:
    - {size: [d * 0.58, w - 0.02, h - 0.025], at: [-d * 0.21, 0, 0]}
    - {size: [d * 0.62, w, 0.025], at: [-d * 0.19, 0, h - 0.025], surface: true}
    - {size: [d * 0.42, w - 0.02, h * 0.07], at: [d * 0.29, 0, h * 0.51]}
    - {size: [d * 0.42, 0.07, h * 0.06], at: [d * 0.29, w/2 - 0.045, h * 0.58], mirror: y}
    - {size: [0.06, 0.06, h * 0.51], at: [d/2 - 0.05, w/2 - 0.05, 0], mirror: y}
    - {size: [d * 0.28, w - 0.16, 0.02], at: [d * 0.34, 0, h * 0.58], colour: "#f6f3ea"}
    - {shape: wedge, size: [d * 0.12, w - 0.16, h * 0.1], at: [d * 0.14, 0, h * 0.58]}
    - {size: [d * 0.16, (w - 0.2) * (0.03 + 0.018 * (i % 2)), 0.012], at: [d * 0.28, (w - 0.2) * ((i + 0.5) / ni - 0.5), h * 0.58 + 0.02], colour: "#111113", repeat: [14]}
    - {size: [0.01, 0.42, h * 0.22], at: [d * 0.08 + 0.005, 0, h * 0.7], colour: "#ece6d6"}
    - {size: [0.1, 0.035, 0.015], at: [d * 0.08 + 0.05, 0.06, 0.04], colour: *brass, material: metal, mirror: y}

fireplace:
  synonyms: [hearth, mantelpiece]
  depth: [0.4, 0.46]
  width: [1.2, 1.45]
  height: [1.05, 1.15]
  mass: 180
  against: wall
  clearance: 0.8
  fixed: true
  colours: ["#e6e1d6", "#c9c0b0", "#9a958d"]
  material: stone
  parts:
    - {size: [d, w, 0.05], at: [0, 0, 0], colour: "#4a4b4e", material: stone}
    - {size: [0.04, w * 0.5, h * 0.65 - 0.05], at: [0.02 - d/2, 0, 0.05], colour: "#1b1918"}
    - {shape: cylinder, size: [0.09, 0.09, w * 0.36], at: [-d * 0.05, 0, 0.05], turn: [90, 0, 0], colour: *walnut, material: wood}
    - {shape: cone, size: [0.13, 0.13, h * (0.2 + 0.1 * (i % 2))], at: [-d * 0.18, (i - 1) * w * 0.075, 0.1], colour: "#ff9a3c", material: glow, repeat: [3]}
  variants:
    - - &jambs {size: [d * 0.65, w * 0.2, h * 0.65 - 0.05], at: [-d * 0.175, w * 0.35, 0.05], mirror: y}
      - &lintel {size: [d * 0.65, w * 0.9, h * 0.35 - 0.06], at: [-d * 0.175, 0, h * 0.65]}
      - &mantel {size: [d * 0.8, w, 0.06], at: [-d * 0.1, 0, h - 0.06], colour: light, surface: true}
    - - {<<: *jambs, colour: "#a2604a", material: brick}
      - {<<: *lintel, colour: "#a2604a", material: brick}
      - {<<: *mantel, colour: "#6b4a32", material: wood}

shoe_rack:
  synonyms: [shoe_shelf, shoe_bench]
  depth: 0.32
  width: [0.65, 0.9]
  height: [0.48, 0.55]
  mass: 7
  against: wall
  clearance: 0.5
  palette: wood
  material: wood
  colours: *wood
  accents: ["#2b2d31", "#6b4630", "#e8e2d4", "#9c4a3e", "#46688a"]
  parts:
    - *lid
    - {size: [d, 0.025, h - 0.025], at: [0, w/2 - 0.0125, 0], mirror: y}
    - {size: [d - 0.02, w - 0.05, 0.02], at: [0, 0, h * (0.08 + 0.43 * i)], repeat: [2]}
    - shape: hull
      points: &shoe [[-0.5, -0.4, -0.5], [-0.5, 0.4, -0.5], [0.2, -0.5, -0.5], [0.2, 0.5, -0.5], [0.5, -0.25, -0.5], [0.5, 0.25, -0.5],
        [0.48, -0.25, -0.1], [0.48, 0.25, -0.1], [-0.5, -0.35, 0.5], [-0.5, 0.35, 0.5], [-0.1, -0.35, 0.5], [-0.1, 0.35, 0.5]]
      size: [d * 0.82, w * 0.12, h * 0.19]
      at: [0, w * (0.13 + 0.135 * i), h * 0.08 + 0.02]
      colour: accent
      repeat: [2]
    - {shape: hull, points: *shoe, size: [d * 0.75, w * 0.11, h * 0.17], at: [0, -w * (0.15 + 0.125 * i), h * 0.08 + 0.02], colour: *white, repeat: [2]}
    - {shape: hull, points: *shoe, size: [d * 0.85, w * 0.12, h * 0.21], at: [0, w * 0.068, h * 0.51 + 0.02], colour: any, mirror: y}

coat_stand:
  synonyms: [coat_rack, hat_stand, coat_tree]
  depth: 0.46
  height: [1.7, 1.8]
  mass: 7
  against: corner
  palette: wood
  material: wood
  colours: *wood
  accents: ["#46546b", "#a8624d", "#5f6b4e", "#b89a6a"]
  parts:
    - {size: [d, 0.05, 0.04], at: [0, 0, 0]}
    - {size: [0.05, d, 0.04], at: [0, 0, 0]}
    - {size: [0.04, 0.04, h - 0.04], at: [0, 0, 0.04]}
    - {size: [0.02, 0.02, d * 0.48], at: [d * 0.18 * cos(90 * i), d * 0.18 * sin(90 * i), h * 0.87], turn: [0, 50, 90 * i], repeat: [4]}
    - shape: hull
      points: [[-0.3, -0.1, 0.5], [-0.3, 0.1, 0.5], [-0.5, -0.45, 0.36], [-0.5, 0.45, 0.36], [0.3, -0.35, 0.34], [0.3, 0.35, 0.34],
        [-0.5, -0.5, -0.5], [-0.5, 0.5, -0.5], [0.5, -0.35, -0.5], [0.5, 0.35, -0.5]]
      size: [d * 0.26, d * 0.75, h * (0.5 - 0.1 * i)]
      at: [(1 - 2 * i) * (d * 0.13 + 0.021), 0, h * (0.4 + 0.1 * i)]
      turn: [0, 0, 180 * i]
      colour: any
      material: fabric
      repeat: [2]

# Lamps, plants and odds and ends.
floor_lamp:
  synonyms: [standard_lamp, standing_lamp]
  depth: [0.38, 0.44]
  height: [1.5, 1.7]
  mass: 5
  against: corner
  material: glow
  colours: &shades ["#f3e3b5", "#f6f1e4", "#f0d9a8"]
  accents: ["#2b2d31", "#b8965a", "#8d9298"]
  parts:
    - {shape: cylinder, size: [d * 0.75, d * 0.75, 0.03], at: [0, 0, 0], colour: accent, material: metal}
    - {size: [0.022, 0.022, h * 0.82 - 0.03], at: [0, 0, 0.03], colour: accent, material: metal}
  variants:
    - - shape: hull
        points: &taper [[0.5, 0, -0.5], [0.43, 0.25, -0.5], [0.25, 0.43, -0.5], [0, 0.5, -0.5], [-0.25, 0.43, -0.5], [-0.43, 0.25, -0.5],
          [-0.5, 0, -0.5], [-0.43, -0.25, -0.5], [-0.25, -0.43, -0.5], [0, -0.5, -0.5], [0.25, -0.43, -0.5], [0.43, -0.25, -0.5],
          [0.35, 0, 0.5], [0.301, 0.175, 0.5], [0.175, 0.301, 0.5], [0, 0.35, 0.5], [-0.175, 0.301, 0.5], [-0.301, 0.175, 0.5],
          [-0.35, 0, 0.5], [-0.301, -0.175, 0.5], [-0.175, -0.301, 0.5], [0, -0.35, 0.5], [0.175, -0.301, 0.5], [0.301, -0.175, 0.5]]
        size: [d, d, h * 0.18]
        at: [0, 0, h * 0.82]
    - - {shape: cylinder, size: [d, d, h * 0.18], at: [0, 0, h * 0.82]}

lamp:
  synonyms: [table_lamp, desk_lamp, bedside_lamp]
  depth: 0.22
  height: [0.36, 0.44]
  mass: 1.5
  material: glow
  colours: *shades
  accents: ["#3f5766", "#b5654a", "#b8965a", "#5f7f6b", "#2b2d31"]
  parts:
    - {shape: hull, points: *taper, size: [d, d, h * 0.42], at: [0, 0, h * 0.58]}
    - {size: [0.016, 0.016, h * 0.58 - 0.02], at: [0, 0, 0.02], colour: *brass, material: metal}
  variants:
    - - {size: [d * 0.55, d * 0.55, 0.02], at: [0, 0, 0], colour: accent}
    - - {size: [d * 0.48, d * 0.48, 0.02], at: [0, 0, 0], colour: *walnut, material: wood}
      - {shape: hull, points: *taper, size: [d * 0.48, d * 0.48, h * 0.4], at: [0, 0, 0.02], colour: accent}

plant:
  synonyms: [potted_plant, pot_plant, houseplant]
  depth: [0.42, 0.55]
  height: [0.85, 1.2]
  mass: 10
  against: corner
  assorted: true
  material: leaves
  colours: ["#4f8a4b", "#3f7a52", "#5f9245"]
  accents: ["#b0653f", "#e6e2da", "#4a4d52", "#b89a6a"]
  parts:
    - {shape: hull, points: *taper, size: [d * 0.66, d * 0.66, h * 0.3], at: [0, 0, 0], turn: [180, 0, 0], colour: accent}
    - {shape: cylinder, size: [d * 0.56, d * 0.56, 0.006], at: [0, 0, h * 0.3], colour: "#3d2e22", material: soil}
  variants:
    - - &trunk {size: [0.025, 0.025, h * 0.7 - d * 0.36], at: [0, 0, h * 0.3], colour: "#6f5138", material: wood}
      - shape: hull
        points: &leaf [[-0.5, 0, 0], [0.5, 0, -0.2], [0.05, 0.5, 0.5], [0.05, -0.5, 0.5], [0, 0, -0.5]]
        size: [d * 0.58, d * 0.36, 0.03]
        at: [d * 0.235 * cos(137 * i), d * 0.235 * sin(137 * i), h * 0.42 + i * (h * 0.58 - d * 0.4) / 11]
        turn: [0, -28 - i, 137 * i]
        repeat: [12]
    - - {shape: hull, points: *leaf, size: [h * 0.52, d * 0.24, 0.03], at: [d * 0.27 * cos(60 * i + 15), d * 0.27 * sin(60 * i + 15), h * 0.29], turn: [0, 46 * d / h - 90, 60 * i + 15], repeat: [6]}
      - {shape: hull, points: *leaf, size: [h * 0.7, d * 0.22, 0.03], at: [d * 0.13 * cos(90 * i + 30), d * 0.13 * sin(90 * i + 30), h * 0.29], turn: [0, 16 * d / h - 90, 90 * i + 30], colour: light, repeat: [4]}
    - - *trunk
      - {shape: sphere, size: [d, d, h * 0.42], at: [0, 0, h * 0.58]}

bin:
  synonyms: [trash_can, dustbin, waste_bin, wastebasket, garbage_can, pedal_bin]
  depth: [0.26, 0.32]
  height: [0.35, 0.5]
  mass: 2
  against: wall
  material: metal
  colours: ["#aab0b5", "#6e767d", "#3f5766", "#e6e2da"]
  variants:
    - - {shape: cylinder, size: [d * 0.94, d * 0.94, h * 0.08], at: [0, 0, 0], colour: *black}
      - {shape: cylinder, size: [d * 0.9, d * 0.9, h * 0.8], at: [0, 0, h * 0.08]}
      - {shape: cylinder, size: [d * 0.94, d * 0.94, h * 0.05], at: [0, 0, h * 0.88], colour: *black}
      - {shape: cone, size: [d * 0.9, d * 0.9, h * 0.07], at: [0, 0, h * 0.93], colour: light}
      - {size: [d * 0.15, d * 0.25, 0.012], at: [d * 0.425, 0, h * 0.08], colour: *black}
    - - {shape: hull, points: *taper, size: [d, d, h - 0.004], at: [0, 0, 0], turn: [180, 0, 0]}
      - {shape: cylinder, size: [d * 0.88, d * 0.88, 0.004], at: [0, 0, h - 0.004], colour: "#1e1f22"}

laundry_basket:
  synonyms: [hamper, laundry_hamper, washing_basket]
  depth: [0.38, 0.44]
  height: [0.52, 0.6]
  mass: 4
  against: wall
  material: fabric
  colours: ["#c2a273", "#a98654", "#dcd6c8"]
  accents: *fabric
  parts:
    - {shape: hull, points: *taper, size: [d * 0.96, d * 0.96, h * 0.76], at: [0, 0, 0], turn: [180, 0, 0]}
    - {shape: cylinder, size: [d, d, h * 0.1], at: [0, 0, h * 0.76], colour: *linen, material: fabric}
    - {shape: hull, points: *soft, size: [d * 0.45, d * 0.4, h * 0.09], at: [d * 0.16 * cos(120 * i), d * 0.16 * sin(120 * i), h * (0.83 + 0.01 * i)], turn: [0, 10, 120 * i], colour: any, material: fabric, repeat: [3]}

toy_box:
  synonyms: [toy_chest, toybox]
  depth: [0.38, 0.44]
  width: [0.6, 0.8]
  height: [0.46, 0.52]
  mass: 9
  against: wall
  clearance: 0.5
  colours: ["#7fb0cf", "#e3b95a", "#d98a80", "#8fbf8a"]
  accents: ["#d9483b", "#3b7dc4", "#f0c23b", "#4fa35a"]
  parts:
    - {size: [d - 0.02, w - 0.02, h * 0.62], at: [0, 0, 0]}
    - {size: [d, w, h * 0.08], at: [0, 0, h * 0.62], colour: *white}
    - {size: [0.008, h * 0.2, h * 0.2], at: [d/2 - 0.006, (i - 1) * w * 0.28, h * 0.18], turn: [45, 0, 0], colour: *white, repeat: [3]}
    - {shape: sphere, size: [h * 0.3, h * 0.3, h * 0.3], at: [0, w * 0.25, h * 0.69], colour: any}
    - {size: [h * 0.17, h * 0.17, h * 0.16], at: [d * 0.15 * (2 * i - 1), -w * (0.05 + 0.2 * i), h * 0.7], turn: [0, 0, 60 * r], colour: any, repeat: [2]}
    - {shape: cone, size: [h * 0.17, h * 0.17, h * 0.14], at: [d * 0.15, -w * 0.25, h * 0.86], colour: any}

suitcase:
  synonyms: [luggage, travel_bag]
  depth: [0.24, 0.28]
  width: [0.4, 0.48]
  height: [0.85, 0.98]
  mass: 12
  against: wall
  assorted: true
  colours: ["#34506b", "#8d3f36", "#3a3d42", "#b9a27a", "#4f7a72"]
  parts:
    - {size: [0.045, 0.035, h * 0.05], at: [d/2 - 0.035, w/2 - 0.04, 0], colour: *black, mirror: xy}
    - {shape: hull, points: *soft, size: [d - 0.016, w - 0.01, h * 0.64], at: [0, 0, h * 0.05]}
    - {size: [0.014, w, h * 0.5], at: [0, 0, h * 0.045], colour: *black}
    - {size: [d, w * 0.07, h * 0.44], at: [0, (i - 1) * w * 0.25, h * 0.09], colour: light, repeat: [3]}
    - {size: [0.014, 0.014, h * 0.31 - 0.025], at: [-d * 0.3, w * 0.18, h * 0.69], colour: *steel, material: metal, mirror: y}
    - {size: [0.025, w * 0.44, 0.025], at: [-d * 0.3, 0, h - 0.025], colour: *black}
