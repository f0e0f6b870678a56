pallet:
  synonyms: [wooden_pallet, empty_pallet, skid]
  depth: 1.2
  width: [0.8, 1.0]
  height: 0.145
  mass: 22
  material: wood
  colours: ["#c4a06c", "#b08a58", "#a79478"]
  parts:
    - {size: [d, 0.1, h - 0.025], at: [0, (i - 1) * (w/2 - 0.05), 0], colour: dark, repeat: [3]}
    - {size: [d, w, 0.025], at: [0, 0, h - 0.025], material: planks, surface: true}

loaded_pallet:
  synonyms: [pallet_load, pallet_of_boxes, stacked_pallet, cargo]
  depth: 1.2
  width: [0.9, 1.0]
  height: [0.9, 1.5]
  mass: 350
  assorted: true
  colours: ["#3d6b99", "#4e7a57", "#a8473a"]
  accents: &cardboard ["#c49a62", "#b88c56", "#d0aa76", "#ad8450"]
  parts:
    - {size: [d, 0.1, 0.12], at: [0, (i - 1) * (w/2 - 0.05), 0], colour: "#8f7248", repeat: [3]}
    - {size: [d, w, 0.025], at: [0, 0, 0.12], colour: "#c4a06c", material: planks}
  variants:
    - - size: [d/2 - 0.02 - 0.04 * r, w/2 - 0.02 - 0.04 * s, (h - 0.145)/nk]
        at: [(i - 0.5) * d/2, (j - 0.5) * w/2, 0.145 + k * (h - 0.145)/nk]
        colour: any
        repeat: [2, 2, "min(3, 1 + h/0.6)"]
    - - {size: [d - 0.06, w - 0.06, h - 0.15], at: [0, 0, 0.145], colour: "#d9dee0", surface: true}
      - {size: [0.04, w - 0.05, h - 0.145], at: [d/4, 0, 0.145], mirror: x}
      - {size: [d - 0.05, 0.25, 0.18], at: [0, 0, h * 0.55]}
    - - {shape: cylinder, size: [w/2 - 0.02, w/2 - 0.02, h - 0.145], at: [d * 0.22, w/4, 0.145], material: metal, mirror: xy}
    - - shape: hull
        points: [[-.5, -.5, 0], [.5, -.5, 0], [.5, .5, 0], [-.5, .5, 0], [-.42, -.4, -.5], [.42, -.4, -.5], [.42, .4, -.5], [-.42, .4, -.5],
                 [-.42, -.4, .5], [.42, -.4, .5], [.42, .4, .5], [-.42, .4, .5]]
        size: [d - 0.04 - 0.1 * r, w/2 - 0.01, (h - 0.145)/5]
        at: [0, (i - 0.5) * w/2, 0.145 + j * (h - 0.145)/5]
        colour: "#ddd2b8"
        material: fabric
        repeat: [2, 5]

pallet_rack:
  synonyms: [racking, pallet_racking, warehouse_rack, warehouse_shelf]
  depth: 1.1
  width: [2.6, 2.9]
  height: [3.6, 4.5]
  mass: 2200
  clearance: 1.0
  fixed: true
  assorted: true
  material: metal
  colours: ["#2f5c94"]
  accents: ["#c49a62", "#b88c56", "#d0aa76", "#ad8450", "#c49a62", "#d9dee0", "#5f84a8"]
  parts:
    - {size: [0.08, 0.08, h], at: [d/2 - 0.04, w/2 - 0.04, 0], mirror: xy}
    - {size: [d - 0.16, 0.04, 0.05], at: [0, w/2 - 0.04, h * (0.3 + 0.33 * i)], mirror: y, repeat: [3]}
    - {size: [0.06, w - 0.16, 0.12], at: [d/2 - 0.04, 0, (i + 1) * h/3 - 0.12], colour: "#e0752b", mirror: x, repeat: [2]}
    - {size: [0.06, w - 0.16, 0.08], at: [0.04 - d/2, 0, 0], colour: "#e0752b"}
    - {size: [d - 0.04, (w - 0.2)/ni - 0.14, 0.13], at: [0, (w - 0.2) * ((i + 0.5)/ni - 0.5), j * h/3], colour: "#97794e", repeat: &slots ["max(1, min(4, w/1.2))", 3]}
    - size: [d - 0.1 - 0.1 * s, (w - 0.2)/ni - 0.18 - 0.15 * s, (h/3 - 0.3) * (0.5 + 0.5 * r)]
      at: [0, (w - 0.2) * ((i + 0.5)/ni - 0.5), 0.13 + j * h/3]
      colour: any
      repeat: *slots

storage_shelf:
  synonyms: [metal_shelf, steel_shelving, storage_rack, utility_shelf]
  depth: [0.45, 0.6]
  width: [1.0, 1.8]
  height: [1.8, 2.0]
  mass: 70
  against: wall
  clearance: 0.7
  assorted: true
  material: metal
  colours: ["#9aa1a7", "#55606b"]
  accents: ["#c49a62", "#b88c56", "#d0aa76", "#3d6b99", "#b5493c", "#d9dee0"]
  parts:
    - {size: [0.04, 0.04, h], at: [d/2 - 0.02, w/2 - 0.02, 0], colour: dark, mirror: xy}
    - {size: [d - 0.02, w - 0.02, 0.03], at: [0, 0, 0.1 + i * (h - 0.15)/4], surface: true, repeat: [5]}
    - size: [d * 0.8, w * (0.2 + 0.12 * r), h * (0.09 + 0.08 * s)]
      at: [0, w * ((i - 0.5) * 0.5 + 0.08 * (s - 0.5)), 0.13 + j * (h - 0.15)/4]
      colour: any
      repeat: [2, 4]

cardboard_box:
  synonyms: [carton, parcel, package, moving_box]
  depth: [0.3, 0.6]
  width: [0.3, 0.6]
  height: [0.25, 0.5]
  mass: 6
  assorted: true
  colours: *cardboard
  parts:
    - {size: [d - 0.004, w, h], at: [0, 0, 0], surface: true}
    - {size: [0.004, 0.05, h * 0.4], at: [d/2 - 0.002, 0, h * 0.6 - 0.002], colour: dark, mirror: x}
    - {size: [0.004, w * 0.28, h * 0.22], at: [d/2 - 0.002, w * 0.26, h * 0.25], colour: "#f2f0ea"}

forklift:
  synonyms: [forklift_truck, fork_lift, lift_truck]
  depth: [3.0, 3.4]
  width: [1.1, 1.25]
  height: [2.1, 2.25]
  mass: 3500
  vehicle: true
  colours: ["#e6ac22", "#dd6b26", "#b5392f"]
  parts:
    - shape: hull
      points: [[-.5, -.4, -.5], [-.5, .4, -.5], [-.4, -.5, -.5], [-.4, .5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [.5, -.5, -.1], [.5, .5, -.1],
               [-.47, -.4, .5], [-.47, .4, .5], [-.3, -.5, .5], [-.3, .5, .5]]
      size: [d * 0.6, w - 0.08, 0.9]
      at: [-d * 0.2, 0, 0.16]
    - {shape: cylinder, size: [0.5 + 0.1 * i, 0.5 + 0.1 * i, 0.2], at: [d * (0.38 * i - 0.37), w/2 - 0.1, 0], turn: [90, 0, 0], colour: &black "#2b2d30", mirror: y, repeat: [2]}
    - {size: [0.06, 0.06, h - 0.75], at: [d * (0.38 * i - 0.35), w/2 - 0.12, 0.6], colour: *black, mirror: y, repeat: [2]}
    - {size: [d * 0.42, w - 0.14, 0.05], at: [-d * 0.16, 0, h - 0.15]}
    - {size: [0.5, 0.5, 0.25], at: [-d * 0.23, 0, 0.82], colour: *black}
    - {size: [0.1, 0.48, 0.45], at: [-d * 0.23 - 0.2, 0, 1.05], colour: *black}
    - {size: [0.07, 0.28, 0.6], at: [-d * 0.03, 0, 0.65], turn: [0, -20, 0], colour: *black}
    - {size: [0.12, 0.1, h - 0.08], at: [d * 0.1 + 0.06, w * 0.26, 0.08], colour: &iron "#4a4f55", mirror: y}
    - {size: [0.1, w * 0.52, 0.1], at: [d * 0.1 + 0.06, 0, h - 0.12], colour: *iron}
    - {size: [0.06, w * 0.85, 0.5], at: [d * 0.1 + 0.15, 0, 0.1], colour: *iron}
    - {size: [d * 0.4 - 0.18, 0.12, 0.04], at: [d * 0.3 + 0.09, w * 0.26, 0.1], colour: *iron, mirror: y}

pallet_jack:
  synonyms: [pallet_truck, pump_truck]
  depth: 1.55
  width: 0.55
  height: 1.2
  mass: 70
  colours: ["#c0392e", "#e6ac22", "#2f5c94"]
  parts:
    - {size: [d - 0.35, 0.16, 0.05], at: [0.175, w/2 - 0.08, 0.035], mirror: y}
    - {size: [0.08, 0.1, 0.035], at: [d/2 - 0.15, w/2 - 0.08, 0], colour: *black, mirror: y}
    - {shape: wedge, size: [0.2, w, 0.3], at: [0.26 - d/2, 0, 0.035], turn: [0, 0, 180]}
    - {shape: cylinder, size: [0.18, 0.18, 0.22], at: [0.11 - d/2, 0, 0], turn: [90, 0, 0], colour: *black}
    - {size: [0.16, 0.1, 0.24], at: [0.16 - d/2, 0, 0.16]}
    - {size: [0.035, 0.035, h - 0.56], at: [0.12 - d/2, 0, 0.4], colour: *black}
    - {size: [0.03, 0.34, 0.03], at: [0.12 - d/2, 0, h - 0.17 + 0.14 * i], colour: *black, repeat: [2]}
    - {size: [0.03, 0.03, 0.11], at: [0.12 - d/2, 0.155, h - 0.14], colour: *black, mirror: y}

# Asked for at the height of its top, it has no tool board.
workbench:
  synonyms: [work_bench, work_table, packing_table, packing_bench]
  depth: [0.7, 0.8]
  width: [1.5, 2.1]
  height: 1.6
  mass: 85
  against: wall
  clearance: 0.8
  material: metal
  colours: ["#3f5f82", "#55606b", "#4e6e55"]
  parts:
    - {size: [d, w, 0.05], at: [0, 0, 0.85], colour: "#c4a06c", material: wood, surface: true}
    - {size: [0.06, 0.06, 0.85], at: [d/2 - 0.05, w/2 - 0.06, 0], mirror: xy}
    - {size: [d - 0.08, w - 0.1, 0.03], at: [0, 0, 0.2], colour: dark}
    - {size: [d - 0.08, w * 0.3, 0.3], at: [0, w * 0.35 - 0.1, 0.55], colour: light}
    - {size: [0.03, w, h - 0.9], at: [0.015 - d/2, 0, 0.9], colour: "#c9ccce", repeat: ["min(1, h/1.4)"]}
    - {size: [0.03, 0.04 + 0.04 * s, 0.15 + 0.2 * r], at: [0.045 - d/2, w * 0.16 * (i - 2), h - 0.25 - 0.2 * r], colour: any, repeat: ["5 * min(1, floor(h/1.4))"]}
    - {size: [0.22, 0.12, 0.13], at: [d/2 - 0.12, 0.2 - w/2, 0.9]}

tool_cabinet:
  synonyms: [tool_chest, tool_cart, roller_cabinet]
  depth: [0.46, 0.52]
  width: [0.7, 1.05]
  height: [0.95, 1.05]
  mass: 75
  against: wall
  clearance: 0.7
  material: metal
  colours: ["#b5332b", "#2f5c94"]
  parts:
    - {size: [d - 0.03, w, h - 0.12], at: [-0.015, 0, 0.1]}
    - {size: [d - 0.03, w, 0.02], at: [-0.015, 0, h - 0.02], colour: *black, surface: true}
    - {size: [0.08, 0.04, 0.1], at: [d/2 - 0.08, w/2 - 0.06, 0], colour: *black, mirror: xy}
    - {size: [0.03, w - 0.1, 0.025], at: [d/2 - 0.015, 0, h - 0.12 - h * (0.08 + 0.018 * i) * i], colour: &steel "#c6cacd", repeat: [5]}

machine:
  synonyms: [machine_tool, industrial_machine, machinery, cnc_machine, lathe]
  depth: [1.2, 1.7]
  width: [1.9, 2.8]
  height: [1.7, 2.1]
  mass: 2500
  clearance: 0.9
  fixed: true
  assorted: true
  material: metal
  colours: ["#4f7f6b", "#3f6690", "#6d7880"]
  parts:
    - {size: [d - 0.1, w, h * 0.35], at: [-0.05, 0, 0], colour: dark}
    - {size: [0.14, 0.36, 0.46], at: [d/2 - 0.08, w/2 - 0.3, h * 0.5], colour: "#33363a"}
    - {size: [0.02, 0.26, 0.18], at: [d/2 - 0.01, w/2 - 0.3, h * 0.5 + 0.22], colour: "#7fd6c2", material: glow}
  variants:
    - - {size: [d - 0.14, w * 0.7, h * 0.55], at: [-0.07, -w * 0.15, h * 0.35], colour: "#dfe1e0"}
      - {size: [d - 0.14, w * 0.3, h * 0.5], at: [-0.07, w * 0.35, h * 0.35]}
      - {size: [0.02, w * 0.24, h * 0.3], at: [d/2 - 0.13, w * (0.29 * i - 0.3), h * 0.48], colour: "#2c3d4a", repeat: [2]}
      - {size: [d * 0.4, w * 0.25, h * 0.1], at: [-d * 0.15, -w * 0.15, h * 0.9]}
      - {size: [0.07, 0.07, h * 0.14], at: [d * 0.2, w * 0.4, h * 0.85], colour: "#f0a030", material: glow}
    - - {size: [d - 0.14, w * 0.28, h * 0.45], at: [-0.07, w * 0.36, h * 0.35]}
      - {size: [d * 0.5, w * 0.12, h * 0.45], at: [-0.07, -w * 0.42, h * 0.35]}
      - {size: [d * 0.6, w, h * 0.2], at: [-0.07, 0, h * 0.8]}
      - {shape: cylinder, size: [0.22, 0.22, h * 0.2], at: [-0.07, -w * 0.07, h * 0.6], colour: *steel}
      - {size: [d * 0.55, w * 0.4, h * 0.06], at: [-0.07, -w * 0.07, h * 0.54], colour: "#e6ac22"}
      - {size: [d * 0.65, w * 0.5, h * 0.06], at: [-0.07, -w * 0.07, h * 0.35], colour: *steel}

conveyor:
  synonyms: [conveyor_belt, belt_conveyor, roller_conveyor]
  depth: [0.7, 0.9]
  width: [3.0, 5.0]
  height: 0.85
  mass: 260
  fixed: true
  material: metal
  colours: ["#3f6690", "#4f7f6b", "#d9a428"]
  parts:
    - {size: [d - 0.1, w - 0.14, 0.14], at: [0, 0, h - 0.18], colour: *black, surface: true}
    - {shape: cylinder, size: [0.136, 0.136, d - 0.1], at: [0, w/2 - 0.07, h - 0.178], turn: [0, 90, 0], colour: *steel, mirror: y}
    - {size: [0.05, w, 0.2], at: [d/2 - 0.025, 0, h - 0.2], mirror: x}
    - {size: [0.05, 0.06, h - 0.2], at: [d/2 - 0.025, (w - 0.5) * (i/(ni - 1) - 0.5), 0], colour: "#8d9297", mirror: x, repeat: &legs ["min(6, 2 + w/3)"]}
    - {size: [d - 0.1, 0.05, 0.05], at: [0, (w - 0.5) * (i/(ni - 1) - 0.5), 0.2], colour: "#8d9297", repeat: *legs}
    - {size: [d - 0.1, 0.35, 0.25], at: [0, w/2 - 0.5, h - 0.43], colour: dark}

shipping_container:
  synonyms: [container, cargo_container, freight_container]
  depth: 6.06
  width: 2.44
  height: 2.59
  mass: 2300
  assorted: true
  material: corrugated
  colours: ["#a8473a", "#2f5c94", "#3f7a5a", "#d1812e", "#8b9196"]
  parts:
    - {size: [d - 0.1, w - 0.08, h - 0.2], at: [0, 0, 0.15]}
    - {size: [d, w, 0.15], at: [0, 0, 0], colour: dark, material: metal}
    - {size: [d, w, 0.12], at: [0, 0, h - 0.12], surface: true}
    - {size: [0.16, 0.16, h - 0.27], at: [d/2 - 0.08, w/2 - 0.08, 0.15], colour: dark, material: metal, mirror: xy}
    - {size: [0.04, 0.04, h - 0.27], at: [d/2 - 0.03, w * (0.08 + 0.2 * i), 0.15], colour: *steel, mirror: y, repeat: [2]}
    - {size: [d * 0.25, w - 0.06, h * 0.16], at: [d * 0.25, 0, h * 0.66], colour: "#e9e7e0"}

storage_tank:
  synonyms: [tank, silo, water_tank, fuel_tank, oil_tank]
  depth: [2.5, 4.5]
  height: [3.5, 6.0]
  mass: 9000
  fixed: true
  material: metal
  colours: ["#d9dbd8", "#aab3b8", "#7f9c8a"]
  parts:
    - {shape: cylinder, size: [d, d, 0.25], at: [0, 0, 0], colour: "#a5a29a", material: concrete}
    - {shape: cylinder, size: [d * 0.9, d * 0.9, h * 0.86 - 0.25], at: [0, 0, 0.25]}
    - {shape: cylinder, size: [d * 0.91, d * 0.91, h * 0.08], at: [0, 0, h * 0.66], colour: accent}
    - {shape: cone, size: [d * 0.93, d * 0.93, h * 0.12], at: [0, 0, h * 0.86], colour: dark}
    - {size: [0.3, 0.3, h * 0.06], at: [0, 0, h * 0.94], colour: *iron}
    - {size: [d * 0.04, 0.05, h * 0.92 - 0.25], at: [d * 0.46, 0.22, 0.25], colour: *iron, mirror: y}
    - {size: [0.04, 0.44, 0.04], at: [d * 0.465, 0, h * (0.14 + 0.1 * i)], colour: *iron, repeat: [8]}

cable_drum:
  synonyms: [cable_reel, cable_spool, spool]
  depth: [0.9, 1.4]
  height: [0.65, 0.9]
  mass: 220
  material: planks
  colours: ["#c4a06c", "#a67744"]
  accents: ["#2b2d30", "#c9622a", "#2f5c94"]
  parts:
    - {shape: cylinder, size: [d, d, 0.06], at: [0, 0, 0]}
    - {shape: cylinder, size: [d * 0.7, d * 0.7, h - 0.124], at: [0, 0, 0.06], colour: accent}
    - {shape: cylinder, size: [d, d, 0.06], at: [0, 0, h - 0.064], surface: true}
    - {shape: cylinder, size: [d * 0.14, d * 0.14, 0.004], at: [0, 0, h - 0.004], colour: *iron}

gas_cylinder:
  synonyms: [gas_bottle, gas_canister, propane_tank, oxygen_cylinder]
  depth: [0.24, 0.32]
  height: [0.9, 1.4]
  mass: 45
  against: wall
  assorted: true
  material: metal
  colours: ["#a8392f", "#3f7a5a", "#2f5c94", "#d1812e"]
  parts:
    - {shape: cylinder, size: [d, d, h - 0.1 - d/2], at: [0, 0, 0]}
    - {shape: sphere, size: [d * 0.98, d * 0.98, d], at: [0, 0, h - 0.1 - d], colour: light}
    - {size: [0.04, 0.04, 0.1], at: [0, 0, h - 0.12], colour: "#b8963f"}
    - {size: [0.09, 0.09, 0.02], at: [0, 0, h - 0.02], colour: *black}

ladder:
  synonyms: [stepladder, step_ladder]
  depth: [0.95, 1.1]
  width: 0.52
  height: [1.5, 2.0]
  mass: 9
  material: metal
  colours: ["#b9bec2", "#d9a428"]
  parts:
    - shape: hull
      points: [[.5, -.5, -.5], [.5, .5, -.5], [.36, -.5, -.5], [.36, .5, -.5], [-.5, -.5, .5], [-.5, .5, .5], [-.36, -.5, .5], [-.36, .5, .5]]
      size: [d/2 - 0.03, 0.035, h - 0.05]
      at: [d/4 + 0.015, w/2 - 0.0175, 0]
      mirror: xy
    - {size: [0.24, w, 0.05], at: [0, 0, h - 0.05], colour: "#b5392f"}
    - {size: [0.09, w - 0.07, 0.03], at: [(d/2 - 0.03) * (0.93 - 0.86 * (i + 1)/6) + 0.03, 0, (h - 0.05) * (i + 1)/6 - 0.015], colour: light, repeat: [5]}
    - {size: [0.03, w - 0.07, 0.04], at: [(0.03 - d/2) * (0.715 - 0.344 * i) - 0.03, 0, (h - 0.05) * (0.25 + 0.4 * i) - 0.02], repeat: [2]}

skip:
  synonyms: [dumpster, skip_bin, waste_container]
  depth: [1.6, 1.8]
  width: [2.8, 3.6]
  height: [1.2, 1.35]
  mass: 900
  assorted: true
  material: metal
  colours: ["#e0a825", "#3f7a5a", "#b5493c"]
  accents: ["#8f7248", "#a5a29a", "#9c5a45", "#c4a06c", "#3a3d40"]
  parts:
    - shape: hull
      points: [[-.5, -.28, -.5], [.5, -.28, -.5], [.5, .28, -.5], [-.5, .28, -.5], [-.5, -.5, .5], [.5, -.5, .5], [.5, .5, .5], [-.5, .5, .5]]
      size: [d - 0.1, w - 0.04, h * 0.72]
      at: [0, 0, 0]
    - {size: [0.1, w, h * 0.12], at: [d/2 - 0.05, 0, h * 0.72], mirror: x}
    - {size: [d - 0.2, 0.1, h * 0.12], at: [0, w/2 - 0.05, h * 0.72], mirror: y}
    - {size: [d - 0.02, 0.1, h * 0.72], at: [0, w * 0.2, 0], colour: dark, mirror: y}
    - {size: [d - 0.2, w - 0.2, 0.02], at: [0, 0, h * 0.72], colour: "#4d4740", material: gravel}
    - {size: [d * 0.45, w * 0.12, h * (0.16 + 0.1 * r)], at: [d * 0.2 * (s - 0.5), w * 0.18 * (i - 1.5), h * 0.73 - 0.003 * i], turn: [0, 0, 90 * r - 45], colour: any, repeat: [4]}
    - {size: [0.2, w * 0.4, 0.03], at: [0, 0, h * 0.8], turn: [6, 0, 20], colour: "#c4a06c"}
