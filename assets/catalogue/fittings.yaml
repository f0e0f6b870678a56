counter:
  synonyms: [kitchen_counter, worktop, countertop]
  depth: 0.6
  width: [0.9, 1.4]
  height: 0.9
  mass: 45
  against: wall
  clearance: 0.8
  colours: ["#dfe3e0", "#7f9a94", "#c9b79c"]
  parts:
    - {size: [d - 0.04, w, h - 0.04], at: [-0.02, 0, 0]}
    - {size: [0.02, w/2 - 0.03, h - 0.18], at: [d/2 - 0.03, w/4, 0.1], colour: light, mirror: y}
    - {size: [d, w, 0.04], at: [0, 0, h - 0.04], colour: "#5c6166"}

stove:
  synonyms: [cooker, oven, hob]
  depth: 0.6
  width: 0.6
  height: 0.9
  mass: 50
  against: wall
  clearance: 0.8
  colours: ["#e4e6e8", "#b4b9be"]
  parts:
    - {size: [d - 0.02, w, h - 0.015], at: [-0.01, 0, 0]}
    - {size: [0.02, w - 0.1, h * 0.45], at: [d/2 - 0.01, 0, h * 0.25], colour: "#2b2e33"}
    - {shape: cylinder, size: [0.18, 0.18, 0.015], at: [d/4 - 0.02, w/4, h - 0.015], colour: "#2b2e33", mirror: xy}

fridge:
  synonyms: [refrigerator, freezer]
  depth: [0.62, 0.68]
  width: [0.6, 0.72]
  height: [1.65, 1.85]
  mass: 65
  against: wall
  clearance: 0.8
  colours: ["#e9ecee", "#b4b9be"]
  parts:
    - {size: [d - 0.04, w, h], at: [-0.02, 0, 0]}
    - {size: [0.04, w, h * 0.33], at: [d/2 - 0.02, 0, h * 0.03], colour: light}
    - {size: [0.04, w, h * 0.62], at: [d/2 - 0.02, 0, h * 0.38], colour: light}

sink:
  synonyms: [basin, washbasin]
  depth: [0.48, 0.55]
  width: [0.55, 0.7]
  height: 1.0
  mass: 25
  against: wall
  clearance: 0.6
  colours: ["#dfe3e0", "#9db4bd"]
  parts:
    - {size: [d, w, h - 0.2], at: [0, 0, 0]}
    - {size: [d, w, 0.05], at: [0, 0, h - 0.2], colour: "#f7f8f8"}
    - {size: [d * 0.55, w * 0.7, 0.01], at: [0.05, 0, h - 0.15], colour: "#9fb3bf"}
    - {size: [0.04, 0.04, 0.15], at: [0.07 - d/2, 0, h - 0.15], colour: "#7c848b"}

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
    - {size: [d * 0.28, w, h], at: [-d * 0.36, 0, 0]}
    - {size: [d * 0.45, w * 0.7, h * 0.5], at: [0, 0, 0]}
    - {shape: cylinder, size: [w, w, h * 0.2], at: [d/2 - w/2, 0, h * 0.35]}

bathtub:
  synonyms: [bath, tub]
  depth: 0.72
  width: [1.5, 1.7]
  height: 0.56
  mass: 45
  against: corner
  clearance: 0.5
  fixed: true
  colours: ["#f4f6f6"]
  parts:
    - {size: [d - 0.14, w - 0.14, h * 0.6], at: [0, 0, 0], colour: "#a9cfdd"}
    - {size: [0.07, w, h], at: [d/2 - 0.035, 0, 0], mirror: x}
    - {size: [d - 0.14, 0.07, h], at: [0, w/2 - 0.035, 0], mirror: y}
