crate:
  synonyms: [box, carton, obstacle]
  depth: [0.5, 1.0]
  width: [0.5, 1.1]
  height: [0.45, 0.9]
  mass: 25
  colours: ["#b98a55", "#a67744", "#c9a36f"]
  parts:
    - {size: [d, w, h * 0.12], at: [0, 0, 0]}
    - {size: [d * 0.95, w * 0.95, h * 0.76], at: [0, 0, h * 0.12], colour: light}
    - {size: [d, w, h * 0.12], at: [0, 0, h * 0.88]}

barrel:
  synonyms: [drum, cask]
  depth: [0.55, 0.62]
  height: [0.85, 0.92]
  mass: 40
  colours: ["#3d6b99", "#a8473a", "#4e7a57"]
  parts:
    - {shape: cylinder, size: [d, d, h], at: [0, 0, 0]}

traffic_cone:
  synonyms: [cone, pylon]
  depth: 0.36
  height: [0.5, 0.7]
  mass: 3
  colours: ["#ec7429"]
  parts:
    - {size: [d, d, 0.04], at: [0, 0, 0], colour: "#33363a"}
    - {shape: cone, size: [d * 0.8, d * 0.8, h - 0.04], at: [0, 0, 0.04]}

barrier:
  synonyms: [road_barrier, roadblock]
  depth: 0.6
  width: [1.6, 2.4]
  height: 0.8
  mass: 900
  colours: ["#b9b6ae"]
  parts:
    - {size: [d/3, w, h], at: [0, 0, 0]}
    - {shape: wedge, size: [d/3, w, h * 0.45], at: [d/3, 0, 0]}
    - {size: [d/3, w, h * 0.1], at: [-d/3, 0, 0]}

bench:
  synonyms: [park_bench]
  depth: 0.5
  width: [1.4, 1.8]
  height: 0.85
  mass: 35
  clearance: 0.5
  colours: ["#8a6747", "#4e6e55"]
  parts:
    - {size: [d, w, 0.05], at: [0, 0, h * 0.48]}
    - {size: [0.05, w, h * 0.52 - 0.05], at: [0.025 - d/2, 0, h * 0.48 + 0.05]}
    - {size: [d, 0.06, h * 0.48], at: [0, w/2 - 0.15, 0], colour: "#3b3f44", mirror: y}

tree:
  depth: [1.4, 2.0]
  height: [3.0, 4.0]
  mass: 400
  fixed: true
  colours: ["#4f8a4b", "#3f7a52", "#6b9a45"]
  parts:
    - {shape: cylinder, size: [d * 0.18, d * 0.18, h * 0.5], at: [0, 0, 0], colour: "#6f5138"}
    - {shape: sphere, size: [d, d, h * 0.58], at: [0, 0, h * 0.42]}

pillar:
  synonyms: [column]
  depth: [0.35, 0.6]
  height: 2.5
  mass: 800
  fixed: true
  colours: ["#c9c6bf"]
  parts:
    - {shape: cylinder, size: [d, d, h], at: [0, 0, 0]}

partition:
  synonyms: [divider, screen, fence]
  depth: 0.1
  width: [2.5, 5.0]
  height: 1.4
  mass: 80
  fixed: true
  colours: ["#8fa3ad", "#a9b4a0"]
  parts:
    - {size: [d, w, h], at: [0, 0, 0]}

dead_end:
  synonyms: [alcove, u_trap, cul_de_sac]
  depth: [1.6, 2.8]
  width: [2.2, 3.6]
  height: 1.4
  mass: 200
  clearance: 0.8
  fixed: true
  colours: ["#b08f86", "#a996b0"]
  parts:
    - {size: [0.1, w, h], at: [0.05 - d/2, 0, 0]}
    - {size: [d - 0.1, 0.1, h], at: [0.05, w/2 - 0.05, 0], mirror: y}
