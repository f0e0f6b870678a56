# Buildings are solid, with the entrance at +x. Doors and trim keep their real size, and the rest stretches to the lot.
# `windows` divides each face into whole bays of about 2.7 m and storeys of about 3.1 m. Doors and balconies follow that.
tower:
  synonyms: [skyscraper, high_rise, tower_block, office_tower, office_building, office_block]
  depth: [14, 22]
  width: [14, 22]
  height: [27, 54]
  mass: 4000000
  clearance: 1.0
  fixed: true
  assorted: true
  material: windows
  colours: ["#8fa6b5", "#b9bcbb", "#6f8494", "#c9bfae", "#7f9a98"]
  parts:
    - {size: [d - 0.7, w - 0.7, 3.0], at: [0, 0, 0], colour: &pane "#33495a"}
    - {size: [0.7, 0.7, 3.0], at: [d/2 - 0.45, (w - 0.9) * (i/3 - 0.5), 0], colour: &stone "#b9b5ac", material: concrete, mirror: x, repeat: [4]}
    - {size: [d, w, 0.6], at: [0, 0, 3.0], colour: *stone, material: concrete}
    - {size: [0.2, "min(2.4, w * 0.2)", 2.5], at: [d/2 - 0.35, 0, 0], colour: "#f0dcae", material: glow}
  variants:
    - - {size: [d - 0.4, w - 0.4, h * 0.93 - 4.0], at: [0, 0, 3.6]}
      - {size: [d - 0.1, w - 0.1, 0.4], at: [0, 0, h * 0.93 - 0.4], colour: *stone, material: concrete}
      - {size: [d - 1, w - 1, 0.05], at: [0, 0, h * 0.93], colour: &felt "#63666a", material: gravel}
      - {size: [d * 0.4, w * 0.35, h * 0.07], at: [-d * 0.12, w * 0.12, h * 0.93], colour: dark, material: corrugated}
      - {size: [d * 0.12, w * 0.12, h * 0.03], at: [d * (0.25 - 0.2 * i), -w * 0.26, h * 0.93], colour: &vent "#aeb4b9", material: metal, repeat: [3]}
    - - {size: [(d - 0.4) * (1 - 0.22 * i), (w - 0.4) * (1 - 0.22 * i), (h - 4) * (0.52 - 0.39 * i + 0.1 * i * i + 0.04 * (i % 2))], at: [0, 0, 3.6 + (h - 4) * (0.645 * i - 0.125 * i * i)], repeat: [3]}
      - {size: [(d - 0.4) * (1 - 0.22 * i) + 0.3, (w - 0.4) * (1 - 0.22 * i) + 0.3, 0.4], at: [0, 0, 3.5 + (h - 4) * (0.52 + 0.335 * i - 0.065 * i * i)], colour: *stone, material: concrete, repeat: [3]}
      - {size: [0.25, 0.25, (h - 4) * 0.07], at: [0, 0, 3.9 + (h - 4) * 0.93], colour: *vent}
    - - {size: [d - 0.8, w - 0.8, h * 0.95 - 3.6], at: [0, 0, 3.6]}
      - {size: [0.6, 0.6, h * 0.97 - 3.6], at: [d/2 - 0.4, w/2 - 0.4, 3.6], colour: light, material: concrete, mirror: xy}
      - {size: [d - 0.5, w - 0.5, 0.5], at: [0, 0, h * 0.95 - 0.4], colour: *felt, material: gravel}
      - {size: [d * 0.45, w * 0.45, h * 0.05], at: [0, 0, h * 0.95], colour: light, material: concrete}

apartment_block:
  synonyms: [block_of_flats, apartment_building, tenement, building]
  depth: [11, 15]
  width: [14, 24]
  height: [13, 22]
  mass: 2000000
  clearance: 1.0
  fixed: true
  assorted: true
  material: windows
  colours: ["#b5765c", "#d9c9a8", "#c9a27a", "#a9b0b0", "#dfd8cb", "#9c6450"]
  accents: ["#e6e2d8", "#56707f", "#7d8b6a"]
  parts:
    - {size: [d - 1.0, w/2 - 1.35, h - 1.6], at: [-0.35, w/4 + 0.525, 0], mirror: y}
    - {size: [d - 0.8, 2.4, h - 1.6], at: [-0.35, 0, 0], colour: light, material: concrete}
    - {size: [d - 0.74, 1.0, "max(0.2, h - 5.8)"], at: [-0.35, 0, 3.4], colour: *pane}
    - {size: [d - 0.9, w - 0.2, 0.6], at: [-0.35, 0, 0], colour: "#85827c", material: stone}
    - {size: [d - 0.7, w, 0.35], at: [-0.35, 0, h - 1.6], colour: &trim "#e6e2d8"}
    - {size: [0.5, 2.2, 2.7], at: [d/2 - 0.7, 0, 0], colour: *trim}
    - {size: [0.1, 1.6, 2.3], at: [d/2 - 0.45, 0, 0], colour: *pane}
    - {size: [0.9, 2.3, 0.15], at: [d/2 - 0.45, 0, 2.7], colour: accent}
    - size: [0.85, "(w/2 - 1.35)/max(1, floor((w/2 - 1.35)/2.7 + 0.5)) * 0.94", 0.95]
      at: [d/2 - 0.425, "w/2 - 0.15 - (w/2 - 1.35)/max(1, floor((w/2 - 1.35)/2.7 + 0.5))/2", (h - 1.6) * (i + 1)/floor((h - 1.6)/3.1 + 0.5) - 0.1]
      colour: accent
      mirror: y
      repeat: ["min(12, (h - 1.6)/3.1 - 0.5)"]
  variants:
    - - {size: [d - 1.5, w - 0.8, 0.05], at: [-0.35, 0, h - 1.25], colour: *felt, material: gravel}
      - {size: [d * 0.3, w * 0.18, 1.25], at: [-d * 0.12, w * 0.1, h - 1.25], colour: light, material: concrete}
      - {size: [1, 1, 0.7], at: [d * 0.12, -w * (0.12 + 0.2 * i), h - 1.25], colour: *vent, material: metal, repeat: [2]}
    - - {shape: hull, size: [d - 0.9, w - 0.2, 1.25], at: [-0.35, 0, h - 1.25], colour: &slate "#565c66", material: shingles, points:
          [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.25, -.34, .5], [.25, -.34, .5], [.25, .34, .5], [-.25, .34, .5]]}

shop_building:
  synonyms: [shopfront, storefront, corner_shop, retail_building]
  depth: [9, 14]
  width: [8, 14]
  height: [7, 10.5]
  mass: 600000
  clearance: 1.0
  fixed: true
  assorted: true
  material: windows
  colours: ["#b5765c", "#e0d2b4", "#9fb0a8", "#cfa98a", "#b9bcc4"]
  accents: ["#a8392f", "#2f6650", "#2f5688", "#c98f2a", "#6b3f5e"]
  parts:
    - {size: [d - 1.0, w - 0.2, 3.0], at: [-0.4, 0, 0], material: brick}
    - {size: [d - 1.0, w - 0.2, "max(0.7, h - 4.0)"], at: [-0.4, 0, 3.0]}
    - {size: [d - 0.8, w, 0.3], at: [-0.4, 0, "max(3.7, h - 1.0)"], colour: *trim}
    - {size: [d - 1.5, w - 0.7, 0.05], at: [-0.4, 0, "max(4.0, h - 0.7)"], colour: *felt, material: gravel}
    - {size: [1.2, 1.6, 0.7], at: [(d - 2) * ((i + 0.5)/ni - 0.5) - 0.4, w * 0.5 * (r - 0.5), "max(4.0, h - 0.7)"], colour: *vent, material: metal, repeat: ["max(1, min(5, d/5))"]}
    - {size: [0.2, w - 0.6, 3.6], at: [d/2 - 0.9, 0, 0], colour: accent}
    - {size: [0.04, w/2 - 1.5, 1.8], at: [d/2 - 0.79, w/4 + 0.15, 0.55], colour: "#6f93a3", mirror: y}
    - {size: [0.08, 0.12, 1.8], at: [d/2 - 0.79, 0.9 + (w/2 - 1.5) * (i + 1)/(ni + 1), 0.56], colour: accent, mirror: y, repeat: ["min(5, w/7)"]}
    - {size: [0.04, 1.2, 2.25], at: [d/2 - 0.79, 0, 0], colour: *pane}
    - {size: [0.04, "min(4, w * 0.45)", 0.36], at: [d/2 - 0.79, 0, 3.12], colour: "#f5e9c8", material: glow}
    - {shape: wedge, size: [0.8, (w - 0.6)/11, 0.55], at: [d/2 - 0.4, (w - 0.6) * (2 * i - 5)/11, 2.45], colour: accent, material: fabric, repeat: [6]}
    - {shape: wedge, size: [0.8, (w - 0.6)/11, 0.55], at: [d/2 - 0.4, (w - 0.6) * (2 * i - 4)/11, 2.45], colour: "#f0ece2", material: fabric, repeat: [5]}

cottage:
  synonyms: [bungalow, detached_house, cabin, villa]
  depth: [7, 10]
  width: [8, 12]
  height: [5.2, 6.5]
  mass: 120000
  clearance: 1.0
  fixed: true
  assorted: true
  colours: ["#e9e1cf", "#d9bf94", "#b9c7c9", "#c98f74", "#c4cdb0"]
  accents: ["#9c4f3a", "#565c66", "#6f5443", "#b0623f"]
  parts:
    - {size: [d - 1.0, w - 0.7, 2.8], at: [0, 0, 0]}
    - {size: [d - 0.94, w - 0.64, 0.4], at: [0, 0, 0], colour: "#8f8a80", material: stone}
    - {size: [0.08, 1.3, 2.25], at: [d/2 - 0.48, 0, 0], colour: &white "#f4f1e8"}
    - {size: [0.08, 0.95, 2.08], at: [d/2 - 0.45, 0, 0], colour: "#4a3a30", material: wood}
    - {size: [d - 0.92, 1.4, 1.3], at: [0, w * (i + 0.85)/(ni + 0.7)/2 + 0.1, 0.9], colour: *white, mirror: y, repeat: &bays ["max(1, min(3, w/5.5))"]}
    - {size: [d - 0.88, 1.16, 1.06], at: [0, w * (i + 0.85)/(ni + 0.7)/2 + 0.1, 1.02], colour: *pane, mirror: y, repeat: *bays}
    - {size: [1.4, w - 0.62, 1.3], at: [(d - 1) * ((i + 0.5)/ni - 0.5), 0, 0.91], colour: *white, repeat: &sides ["max(1, min(4, d/4))"]}
    - {size: [1.16, w - 0.58, 1.06], at: [(d - 1) * ((i + 0.5)/ni - 0.5), 0, 1.03], colour: *pane, repeat: *sides}
    - {size: [0.7, 0.7, h - 2.8], at: [-d * 0.12, w * 0.2, 2.8], colour: "#96573f", material: brick}
  variants:
    - - {shape: hull, size: [d - 0.2, w - 0.7, (h - 3.2) * 0.92], at: [0, 0, 2.8], points: &gable
          [[-.5, -.5, -.5], [.5, -.5, -.5], [0, -.5, .5], [-.5, .5, -.5], [.5, .5, -.5], [0, .5, .5]]}
      - {shape: hull, size: [d/2, w, h - 3.17], at: [d/4, 0, 2.77], colour: accent, material: shingles, mirror: x, points: &pitch
          [[-.5, -.5, .5], [-.5, -.5, .42], [.5, -.5, -.5], [.5, -.5, -.42], [-.5, .5, .5], [-.5, .5, .42], [.5, .5, -.5], [.5, .5, -.42]]}
    - - {shape: hull, size: [d, w, h - 3.2], at: [0, 0, 2.8], colour: accent, material: shingles, points: &hip
          [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [0, -.22, .5], [0, .22, .5]]}
    - - {shape: hull, points: *gable, size: [w - 0.2, d - 1.0, (h - 3.2) * 0.92], at: [0, 0, 2.8], turn: [0, 0, 90], colour: light, material: planks}
      - {shape: hull, points: *pitch, size: [w/2, d, h - 3.17], at: [0, w/4, 2.77], turn: [0, 0, 90], colour: accent, material: shingles, mirror: y}
      - {size: [d - 0.92, 0.8, (h - 3.2) * 0.3], at: [0, 0, 3.15], colour: *pane}

townhouse:
  synonyms: [town_house, terraced_house, row_house, brownstone]
  depth: [9, 12]
  width: [6, 8]
  height: [8.5, 12]
  mass: 250000
  clearance: 1.0
  fixed: true
  assorted: true
  material: windows
  colours: ["#a8634c", "#d9c9a8", "#8f5a48", "#b9c4c9", "#d9ae8c"]
  accents: ["#a8392f", "#2f5647", "#2b4468", "#2b2d30"]
  parts:
    - {size: [d - 0.6, w - 0.1, h * 0.72], at: [0, 0, 0]}
    - {size: [d - 0.52, w - 0.02, 0.5], at: [0, 0, 0], colour: "#8f8a80", material: stone}
    - {size: [d - 0.2, w, 0.25], at: [0, 0, h * 0.72], colour: *trim}
    - {shape: hull, points: *gable, size: [d - 0.3, w - 0.3, h * 0.24 - 0.25], at: [0, 0, h * 0.72 + 0.25], colour: *slate, material: shingles}
    - {shape: hull, points: *gable, size: [d - 0.2, 0.2, h * 0.24 - 0.1], at: [0, w/2 - 0.1, h * 0.72 + 0.25], material: brick, mirror: y}
    - {size: [1.1, 0.55, h * 0.2], at: [0, w/2 - 0.5, h * 0.8], colour: dark, material: brick}
    - {size: [d * 0.26, 1.2, h * 0.11], at: [d * 0.23, w * ((i + 0.5)/ni - 0.5), h * 0.76], colour: *trim, repeat: &dormers ["max(1, min(6, w/3.4))"]}
    - {size: [0.04, 0.85, h * 0.055], at: [d * 0.36, w * ((i + 0.5)/ni - 0.5), h * 0.805], colour: *pane, repeat: *dormers}
    - size: [0.2, (w - 0.1)/floor((w - 0.1)/2.7 + 0.5) * 0.86, "max(2.5, h * 0.66/floor(h * 0.72/3.1 + 0.5))"]
      at: [d/2 - 0.25, &door (w - 0.1) * (0.5/floor((w - 0.1)/2.7 + 0.5) - 0.5), 0]
      colour: *trim
    - {size: [0.06, 1.0, 2.15], at: [d/2 - 0.15, *door, 0.18], colour: accent}
    - {size: [0.3, 1.5, 0.18], at: [d/2 - 0.15, *door, i * 2.36], colour: *stone, repeat: [2]}

factory:
  synonyms: [industrial_building, mill, depot, hangar]
  depth: [16, 26]
  width: [18, 30]
  height: [8, 12]
  mass: 1500000
  clearance: 1.5
  fixed: true
  assorted: true
  material: corrugated
  colours: ["#9aa7ae", "#7f98a8", "#b5b2a4", "#8a9c8c"]
  accents: ["#2f5c94", "#c9772a", "#a8392f"]
  parts:
    - {size: [d - 0.3, w - 0.3, h * 0.62], at: [0, 0, 0]}
    - {size: [d - 0.2, w - 0.2, 1.1], at: [0, 0, 0], colour: "#96604a", material: brick}
    - {size: [0.2, "min(4, w * 0.3)", "min(4, h * 0.44)"], at: [d/2 - 0.1, (w - 2) * ((i + 0.5)/ni - 0.5) + 0.6, 0], colour: accent, material: corrugated, repeat: ["max(1, min(4, w/8))"]}
    - {size: [0.2, 1.0, 2.1], at: [d/2 - 0.1, 1.1 - w/2, 0], colour: "#3b3f44"}
    - {size: [d * 0.8, w - 0.24, h * 0.1], at: [0, 0, h * 0.44], colour: *pane}
    - {size: [d - 0.24, w * 0.8, h * 0.07], at: [0, 0, h * 0.5], colour: *pane}
  variants:
    - - {shape: wedge, size: [(w - 0.3)/ni, d - 0.3, h * 0.17], at: [0, (w - 0.3) * ((i + 0.5)/ni - 0.5), h * 0.62], turn: [0, 0, 90], colour: dark, repeat: &teeth ["max(2, min(6, w/5))"]}
      - {size: [d * 0.88, 0.06, h * 0.11], at: [0, (w - 0.3) * (i/ni - 0.5), h * 0.655], colour: "#9cc0d0", repeat: *teeth}
      - {shape: cylinder, size: [1.3, 1.3, h * 0.36], at: [-d * 0.3, w/2 - 1.4, h * 0.62], colour: "#96573f", material: brick}
      - {shape: cylinder, size: [1.5, 1.5, h * 0.02], at: [-d * 0.3, w/2 - 1.4, h * 0.98], colour: "#3b3f44"}
    - - {shape: hull, points: *gable, size: [w - 0.3, d - 0.3, h * 0.26], at: [0, 0, h * 0.62], turn: [0, 0, 90]}
      - {shape: hull, points: *pitch, size: [w/2, d, h * 0.285], at: [0, w/4, h * 0.615], turn: [0, 0, 90], colour: "#6b7178", material: corrugated, mirror: y}
      - {shape: cylinder, size: [0.9, 0.9, h * 0.12], at: [d * 0.3 * (i - 1), 0, h * 0.86], colour: *vent, material: metal, repeat: [3]}

shed:
  synonyms: [garden_shed, hut, tool_shed, outbuilding]
  depth: [2.2, 3.2]
  width: [2.0, 2.8]
  height: [2.4, 2.7]
  mass: 350
  clearance: 0.8
  fixed: true
  assorted: true
  material: planks
  colours: ["#9a7650", "#66806a", "#94483a", "#7b93a3"]
  parts:
    - {size: [d - 0.24, w - 0.24, h * 0.75], at: [0, 0, 0]}
    - {shape: hull, points: *gable, size: [w - 0.1, d - 0.24, h * 0.23], at: [0, 0, h * 0.75], turn: [0, 0, 90]}
    - {shape: hull, points: *pitch, size: [w/2, d, h * 0.255], at: [0, w/4, h * 0.745], turn: [0, 0, 90], colour: "#4a4d52", material: shingles, mirror: y}
    - {size: [0.08, 0.08, h * 0.75], at: [d/2 - 0.15, w/2 - 0.15, 0], colour: *trim, mirror: xy}
    - {size: [0.04, 0.8, h * 0.71], at: [d/2 - 0.11, 0, 0], colour: dark}
    - {size: [0.04, 0.04, 0.14], at: [d/2 - 0.08, 0.3, 0.9], colour: *vent}
    - {size: [0.8, w - 0.21, 0.6], at: [0, 0, h * 0.4], colour: *trim}
    - {size: [0.68, w - 0.19, 0.48], at: [0, 0, h * 0.4 + 0.06], colour: *pane}

kiosk:
  synonyms: [newsstand, booth, food_stall, snack_bar, market_stall]
  depth: [2.2, 2.8]
  width: [2.4, 3.2]
  height: [2.9, 3.2]
  mass: 900
  clearance: 1.0
  fixed: true
  assorted: true
  material: planks
  colours: ["#3d6b55", "#a8473a", "#3b6593"]
  parts:
    - {size: [d - 0.7, w - 0.2, h - 0.55], at: [-0.25, 0, 0]}
    - {shape: hull, points: *hip, size: [d - 0.5, w, 0.55], at: [-0.25, 0, h - 0.55], colour: dark, material: metal}
    - {size: [0.04, w - 0.6, 0.95], at: [d/2 - 0.6, 0, 1.05], colour: "#2e2a26"}
    - {size: [0.35, w - 0.4, 0.05], at: [d/2 - 0.425, 0, 1.0], colour: "#c9a36f", material: wood, surface: true}
    - {size: [0.05, (w - 0.8)/4 - 0.1, 0.2 + 0.15 * r], at: [d/2 - 0.56, (w - 0.8) * (i - 1.5)/4, 1.3], colour: any, repeat: [4]}
    - {shape: wedge, size: [0.6, (w - 0.2)/7, 0.3], at: [d/2 - 0.3, (w - 0.2) * (2 * i - 3)/7, 2.02], material: fabric, repeat: [4]}
    - {shape: wedge, size: [0.6, (w - 0.2)/7, 0.3], at: [d/2 - 0.3, (w - 0.2) * (2 * i - 2)/7, 2.02], colour: "#f0ece2", material: fabric, repeat: [3]}

# It has no floor, so an agent can pass through from front to back.
gazebo:
  synonyms: [pavilion, bandstand, summerhouse, pergola]
  depth: [3.6, 5.0]
  height: [3.6, 4.2]
  mass: 900
  fixed: true
  material: wood
  colours: ["#ebe7dc", "#9a7650"]
  accents: ["#56705f", "#565c66", "#9c4f3a"]
  parts:
    - {size: [0.14, 0.14, h * 0.62], at: [d * 0.44 * cos(30 + 60 * i), d * 0.44 * sin(30 + 60 * i), 0], turn: [0, 0, 30 + 60 * i], repeat: [6]}
    - {size: [0.05, d * 0.44, 0.75], at: [d * 0.1905, d * 0.33, 0.1], turn: [0, 0, 60], material: planks, mirror: xy}
    - {shape: hull, size: [d * 0.82, d * 0.94, 0.2], at: [0, 0, h * 0.62 - 0.18], points:
        [[0, .5, -.5], [.5, .25, -.5], [.5, -.25, -.5], [0, -.5, -.5], [-.5, -.25, -.5], [-.5, .25, -.5],
         [0, .5, .5], [.5, .25, .5], [.5, -.25, .5], [0, -.5, .5], [-.5, -.25, .5], [-.5, .25, .5]]}
    - {shape: hull, size: [d * 0.88, d, h * 0.33], at: [0, 0, h * 0.62], colour: accent, material: shingles, points:
        [[0, .5, -.5], [.5, .25, -.5], [.5, -.25, -.5], [0, -.5, -.5], [-.5, -.25, -.5], [-.5, .25, -.5], [0, 0, .5]]}
    - {shape: cone, size: [0.2, 0.2, h * 0.09], at: [0, 0, h * 0.91]}
