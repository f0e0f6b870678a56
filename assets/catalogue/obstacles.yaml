crate:
  synonyms: [box, obstacle, wooden_crate, packing_case]
  depth: [0.5, 1.0]
  width: [0.5, 1.1]
  height: [0.45, 0.9]
  mass: 25
  material: planks
  colours: ["#b98a55", "#a67744", "#c9a36f"]
  parts:
    - {size: [d, w, h * 0.12], at: [0, 0, 0]}
    - {size: [d * 0.95, w * 0.95, h * 0.76], at: [0, 0, h * 0.12], colour: light}
    - {size: [d, w, h * 0.12], at: [0, 0, h * 0.88], surface: true}
    - {size: [0.08, 0.08, h * 0.76], at: [d/2 - 0.04, w/2 - 0.04, h * 0.12], material: wood, mirror: xy}

barrel:
  synonyms: [drum, cask, oil_drum, keg]
  depth: [0.55, 0.62]
  height: [0.85, 0.92]
  mass: 40
  material: metal
  colours: ["#3d6b99", "#a8473a", "#4e7a57", "#c9a03c"]
  parts:
    - {shape: cylinder, size: [d, d, h * 0.36], at: [0, 0, 0]}
    - {shape: cylinder, size: [d, d, h * 0.28], at: [0, 0, h * 0.36], colour: light}
    - {shape: cylinder, size: [d, d, h * 0.36 - 0.025], at: [0, 0, h * 0.64]}
    - {shape: cylinder, size: [d, d, 0.025], at: [0, 0, h - 0.025], colour: dark, surface: true}

traffic_cone:
  synonyms: [cone, pylon, road_cone]
  depth: 0.36
  height: [0.5, 0.7]
  mass: 3
  colours: ["#ec7429"]
  parts:
    - {size: [d, d, 0.04], at: [0, 0, 0], colour: "#33363a"}
    - {shape: cone, size: [d * 0.8, d * 0.8, h - 0.04], at: [0, 0, 0.04]}
    - {shape: cone, size: [d * 0.5, d * 0.5, (h - 0.04) * 0.55], at: [0, 0, 0.04 + (h - 0.04) * 0.42], colour: "#f2f0ea"}
    - {shape: cone, size: [d * 0.33, d * 0.33, (h - 0.04) * 0.35], at: [0, 0, 0.04 + (h - 0.04) * 0.65]}

barrier:
  synonyms: [road_barrier, roadblock, barricade, jersey_barrier]
  depth: 0.6
  width: [1.6, 2.4]
  height: 0.8
  mass: 900
  material: concrete
  colours: ["#b9b6ae"]
  parts:
    - {size: [d/3, w, h], at: [0, 0, 0]}
    - {shape: wedge, size: [d/3, w, h * 0.45], at: [d/3, 0, 0]}
    - {size: [d/3, w, h * 0.1], at: [-d/3, 0, 0]}
    - {size: [d/3 + 0.01, w/7, h * 0.22], at: [0, (i - 1) * w * 2/7, h * 0.68], colour: "#c8452f", repeat: [3]}

pillar:
  synonyms: [column]
  depth: [0.35, 0.6]
  height: 2.5
  mass: 800
  fixed: true
  material: concrete
  colours: ["#c9c6bf"]
  parts:
    - {shape: cylinder, size: [d, d, h - 0.3], at: [0, 0, 0.15]}
    - {shape: cylinder, size: [d, d, 0.15], at: [0, 0, i * (h - 0.15)], colour: dark, repeat: [2]}

partition:
  synonyms: [divider, screen]
  depth: 0.1
  width: [2.5, 5.0]
  height: 1.4
  mass: 80
  fixed: true
  colours: ["#8fa3ad", "#a9b4a0"]
  parts:
    - {size: [d, w, h - 0.05], at: [0, 0, 0]}
    - {size: [d, w, 0.05], at: [0, 0, h - 0.05], colour: dark}

dead_end:
  synonyms: [alcove, u_trap, cul_de_sac]
  depth: [1.6, 2.8]
  width: [2.2, 3.6]
  height: 1.4
  mass: 200
  clearance: 0.8
  fixed: true
  material: brick
  colours: ["#b08f86", "#a996b0"]
  parts:
    - {size: [0.1, w, h], at: [0.05 - d/2, 0, 0]}
    - {size: [d - 0.1, 0.1, h], at: [0.05, w/2 - 0.05, 0], mirror: y}

roofless_hut:
  depth: [2.4, 4.0]
  width: [2.4, 4.0]
  height: 1.4
  mass: 300
  clearance: 0.8
  fixed: true
  material: planks
  colours: ["#a68a6d", "#8f9c88"]
  parts:
    - {size: [0.1, w, h], at: [0.05 - d/2, 0, 0]}
    - {size: [d - 0.2, 0.1, h], at: [0, w/2 - 0.05, 0], mirror: y}
    - {size: [0.1, w/2 - 0.45, h], at: [d/2 - 0.05, w/4 + 0.225, 0], mirror: y}
