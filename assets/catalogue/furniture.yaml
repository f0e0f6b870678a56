# The format is described in docs/scene-language.md, under "Your own assets".
table:
  synonyms: [side_table]
  depth: [0.75, 0.85]
  width: [1.1, 1.3]
  height: 0.75
  mass: 18
  colours: &wood ["#a9794e", "#c49a6c", "#7d5536", "#d3b58d"]
  parts: &four_legged
    - {size: [d, w, 0.04], at: [0, 0, h - 0.04]}
    - {size: [0.05, 0.05, h - 0.04], at: [d/2 - 0.05, w/2 - 0.05, 0], mirror: xy}

dining_table:
  synonyms: [kitchen_table, dinner_table, conference_table, meeting_table]
  depth: [0.85, 0.95]
  width: [1.4, 1.7]
  height: 0.75
  mass: 30
  colours: *wood
  parts: *four_legged

coffee_table:
  depth: [0.5, 0.6]
  width: [0.9, 1.1]
  height: [0.38, 0.44]
  mass: 12
  colours: *wood
  parts: *four_legged

desk:
  synonyms: [writing_desk, workstation]
  depth: [0.6, 0.7]
  width: [1.2, 1.5]
  height: 0.75
  mass: 28
  against: wall
  clearance: 0.7
  colours: ["#c49a6c", "#e6e2da", "#7d5536"]
  parts:
    - {size: [d, w, 0.04], at: [0, 0, h - 0.04]}
    - {size: [d - 0.04, 0.04, h - 0.04], at: [0, w/2 - 0.04, 0], mirror: y}
    - {size: [0.02, w - 0.12, 0.3], at: [0.06 - d/2, 0, h - 0.34]}

chair:
  synonyms: [dining_chair, office_chair, seat]
  depth: 0.44
  width: 0.44
  height: 0.88
  mass: 5
  colours: ["#6b4a32", "#3f5766", "#8d3f36", "#55634a"]
  parts:
    - {size: [d, w, 0.05], at: [0, 0, h/2 - 0.04]}
    - {size: [0.04, w, h/2 - 0.01], at: [0.02 - d/2, 0, h/2 + 0.01]}
    - {size: [0.04, 0.04, h/2 - 0.04], at: [d/2 - 0.02, w/2 - 0.02, 0], mirror: xy}

stool:
  synonyms: [bar_stool]
  depth: 0.36
  height: 0.48
  mass: 4
  colours: *wood
  parts:
    - {shape: cylinder, size: [d, d, 0.05], at: [0, 0, h - 0.05]}
    - {size: [0.035, 0.035, h - 0.05], at: [d * 0.28, d * 0.28, 0], mirror: xy}

sofa:
  synonyms: [couch, settee]
  depth: [0.85, 0.95]
  width: [1.8, 2.2]
  height: [0.78, 0.88]
  mass: 55
  against: wall
  clearance: 0.5
  colours: &fabric ["#5b7c99", "#8a8f94", "#a8624d", "#5f7f6b", "#c2a65a"]
  parts: &upholstered
    - {size: [d, w, h * 0.35], at: [0, 0, 0]}
    - {size: [d * 0.25, w, h * 0.65], at: [-d * 0.375, 0, h * 0.35]}
    - {size: [d * 0.75, 0.16, h * 0.38], at: [d * 0.125, w/2 - 0.08, h * 0.35], mirror: y}
    - {size: [d * 0.75, w - 0.34, h * 0.17], at: [d * 0.125, 0, h * 0.35], colour: light}

armchair:
  synonyms: [easy_chair, lounge_chair]
  depth: [0.78, 0.86]
  width: [0.8, 0.9]
  height: [0.8, 0.9]
  mass: 25
  against: wall
  clearance: 0.5
  colours: *fabric
  parts: *upholstered

bed:
  synonyms: [double_bed]
  depth: [2.0, 2.1]
  width: [1.35, 1.6]
  height: [0.9, 1.05]
  mass: 60
  against: wall
  clearance: 0.5
  colours: *fabric
  parts:
    - {size: [d - 0.06, w, 0.28], at: [0.03, 0, 0], colour: "#8a6747"}
    - {size: [0.06, w, h], at: [0.03 - d/2, 0, 0], colour: "#8a6747"}
    - {size: [d - 0.12, w - 0.06, 0.2], at: [0.02, 0, 0.28], colour: "#f3f0ea"}
    - {size: [d * 0.64, w - 0.02, 0.16], at: [d * 0.17, 0, 0.36]}
    - {size: [0.36, w * 0.36, 0.1], at: [0.32 - d/2, w * 0.23, 0.48], colour: "#ffffff", mirror: y}

nightstand:
  synonyms: [bedside_table, night_table]
  depth: 0.38
  width: [0.4, 0.46]
  height: [0.48, 0.55]
  mass: 10
  against: wall
  colours: *wood
  parts:
    - {size: [d - 0.02, w, h], at: [-0.01, 0, 0]}
    - {size: [0.02, w - 0.06, h * 0.3], at: [d/2 - 0.01, 0, h * 0.6], colour: light}

wardrobe:
  synonyms: [closet, armoire]
  depth: [0.56, 0.62]
  width: [1.0, 1.5]
  height: [1.85, 2.05]
  mass: 70
  against: wall
  clearance: 0.7
  colours: ["#c49a6c", "#e6e2da", "#8a6747"]
  parts: &two_doors
    - {size: [d - 0.02, w, h], at: [-0.01, 0, 0]}
    - {size: [0.02, w/2 - 0.03, h - 0.1], at: [d/2 - 0.01, w/4, 0.06], colour: light, mirror: y}

cabinet:
  synonyms: [cupboard, sideboard, dresser, chest_of_drawers, filing_cabinet]
  depth: [0.42, 0.48]
  width: [0.8, 1.2]
  height: [0.75, 0.9]
  mass: 32
  against: wall
  clearance: 0.6
  colours: *wood
  parts: *two_doors

bookshelf:
  synonyms: [bookcase, shelf, shelving, rack]
  depth: [0.32, 0.36]
  width: [0.8, 1.1]
  height: [1.6, 1.9]
  mass: 40
  against: wall
  clearance: 0.6
  colours: *wood
  parts:
    - {size: [d, 0.03, h], at: [0, w/2 - 0.015, 0], mirror: y}
    - {size: [0.02, w - 0.06, h], at: [0.01 - d/2, 0, 0]}
    - {size: [d - 0.02, w - 0.06, 0.08], at: [0.01, 0, 0]}
    - {size: [d - 0.02, w - 0.06, 0.03], at: [0.01, 0, h * 0.33]}
    - {size: [d - 0.02, w - 0.06, 0.03], at: [0.01, 0, h * 0.66]}
    - {size: [d - 0.02, w - 0.06, 0.03], at: [0.01, 0, h - 0.03]}
    - {size: [d * 0.7, w * 0.6, h * 0.16], at: [0.02, w * 0.1, h * 0.33 + 0.03], colour: "#9c4a3e"}
    - {size: [d * 0.7, w * 0.5, h * 0.15], at: [0.02, -w * 0.15, h * 0.66 + 0.03], colour: "#46688a"}

tv:
  synonyms: [television, tv_stand]
  depth: 0.4
  width: [1.2, 1.5]
  height: [1.1, 1.2]
  mass: 35
  against: wall
  clearance: 0.5
  colours: *wood
  parts:
    - {size: [d, w, h * 0.38], at: [0, 0, 0]}
    - {size: [0.16, 0.3, h * 0.06], at: [0, 0, h * 0.38], colour: "#2b2e33"}
    - {size: [0.04, w * 0.8, h * 0.56], at: [0, 0, h * 0.44], colour: "#1c1f24"}

lamp:
  synonyms: [table_lamp, desk_lamp]
  depth: 0.22
  height: [0.36, 0.44]
  mass: 1.5
  colours: ["#f3e3b5", "#f6f1e4"]
  parts:
    - {shape: cylinder, size: [d * 0.7, d * 0.7, 0.04], at: [0, 0, 0], colour: "#4a4a4a"}
    - {shape: cylinder, size: [0.025, 0.025, h * 0.65 - 0.04], at: [0, 0, 0.04], colour: "#4a4a4a"}
    - {shape: cylinder, size: [d, d, h * 0.35], at: [0, 0, h * 0.65]}

plant:
  synonyms: [potted_plant, pot_plant, houseplant]
  depth: [0.42, 0.55]
  height: [0.85, 1.2]
  mass: 10
  against: corner
  colours: ["#4f8a4b", "#3f7a52", "#6b9a45"]
  parts:
    - {shape: cylinder, size: [d * 0.7, d * 0.7, h * 0.35], at: [0, 0, 0], colour: "#b0653f"}
    - {shape: sphere, size: [d, d, h * 0.7], at: [0, 0, h * 0.3]}

bin:
  synonyms: [trash_can, dustbin, waste_bin, wastebasket, garbage_can]
  depth: [0.26, 0.32]
  height: [0.35, 0.5]
  mass: 2
  against: wall
  colours: ["#6e767d", "#3f5766"]
  parts:
    - {shape: cylinder, size: [d, d, h], at: [0, 0, 0]}
