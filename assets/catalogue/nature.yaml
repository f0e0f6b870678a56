# Foliage is made of hulls: a clump has a sixth of a sphere's triangles, and looks different at every turn.
# Crowns start 1.9 m up or higher, so that agents and benches fit beneath, unless a tree is asked to be shorter than usual.
tree:
  synonyms: [small_tree, street_tree, sapling]
  depth: [1.4, 2.0]
  height: [3.0, 4.0]
  mass: 400
  fixed: true
  assorted: true
  palette: leaves
  material: leaves
  colours: ["#4f8a4b", "#3f7a52", "#6b9a45"]
  parts:
    - {shape: hull, size: ["min(d * 0.18, 0.3 + d * 0.04)", "min(d * 0.18, 0.3 + d * 0.04)", h * 0.75], at: [0, 0, 0], colour: &bark "#6f5138", material: wood, points: &trunk
        [[.5, 0, -.5], [.25, .43, -.5], [-.25, .43, -.5], [-.5, 0, -.5], [-.25, -.43, -.5], [.25, -.43, -.5],
         [.24, 0, .5], [.12, .21, .5], [-.12, .21, .5], [-.24, 0, .5], [-.12, -.21, .5], [.12, -.21, .5]]}
    - {shape: hull, size: [d * 0.76, d * 0.76, "max(h - 1.9, h * 0.36) * 0.82"], at: [0, 0, "min(1.9, h * 0.64) + max(h - 1.9, h * 0.36) * 0.18"], turn: [0, 0, 360 * r], points: &clump
        [[.04, 0, .5], [.36, 0, .32], [.12, .35, .35], [-.3, .22, .3], [-.29, -.21, .36], [.12, -.35, .31],
         [.45, .21, 0], [.11, .48, -.06], [-.31, .39, -.01], [-.5, 0, -.05], [-.31, -.39, .02], [.11, -.48, -.05], [.46, -.19, -.03],
         [.34, 0, -.37], [.1, .32, -.39], [-.27, .2, -.36], [-.27, -.2, -.39], [.1, -.32, -.36], [0, 0, -.5]]}
    - {shape: hull, points: *clump, size: [d * 0.54, d * 0.54, "max(h - 1.9, h * 0.36) * (0.5 + 0.15 * s)"], turn: [0, 0, 360 * r], repeat: [5],
       at: [d * 0.23 * cos(72 * i + 360 * a), d * 0.23 * sin(72 * i + 360 * a), "min(1.9, h * 0.64) + max(h - 1.9, h * 0.36) * 0.16 * r"]}

oak:
  synonyms: [oak_tree, big_tree, large_tree, broadleaf_tree, maple, beech]
  depth: [4.5, 7.0]
  height: [6.0, 8.5]
  mass: 3500
  fixed: true
  assorted: true
  palette: leaves
  material: leaves
  colours: ["#4a8044", "#3d7448", "#64923f"]
  parts:
    - {shape: hull, points: *trunk, size: [d * 0.12, d * 0.12, h * 0.65], at: [0, 0, 0], colour: *bark, material: wood}
    - {shape: hull, points: *trunk, size: [d * 0.05, d * 0.05, d * 0.32], turn: [0, 45, 120 * i + 360 * a], colour: *bark, material: wood, repeat: [3],
       at: [d * 0.115 * cos(120 * i + 360 * a), d * 0.115 * sin(120 * i + 360 * a), "max(1.9, h * 0.28)"]}
    - {shape: hull, points: *clump, size: [d * 0.68, d * 0.68, h * 0.52], at: [0, 0, h * 0.48], turn: [0, 0, 360 * r]}
    - {shape: hull, points: *clump, size: [d * 0.48, d * 0.48, h * (0.3 + 0.1 * s)], turn: [0, 0, 360 * r], repeat: [6],
       at: [d * 0.26 * cos(60 * i + 360 * a), d * 0.26 * sin(60 * i + 360 * a), "max(1.9, h * (0.35 + 0.1 * r))"]}

pine:
  synonyms: [pine_tree, conifer, fir, fir_tree, spruce, evergreen]
  depth: [2.4, 3.8]
  height: [6.0, 10.0]
  mass: 1200
  fixed: true
  assorted: true
  material: leaves
  colours: ["#2f5f43", "#376b48", "#2c5847"]
  parts:
    - {shape: hull, points: *trunk, size: [d * 0.13, d * 0.13, h * 0.7], at: [0, 0, 0], colour: "#5e4430", material: wood}
    - {shape: hull, size: [d * (1 - 0.17 * i), d * (1 - 0.17 * i), "max(h - 1.9, h * 0.36) * 0.36"], at: [0, 0, "min(1.9, h * 0.64) + max(h - 1.9, h * 0.36) * 0.16 * i"], turn: [0, 0, 360 * r], repeat: [5], points:
        [[0, 0, .5], [.5, 0, -.5], [.37, .31, -.45], [.08, .49, -.5], [-.24, .42, -.44], [-.47, .17, -.5], [-.45, -.17, -.45], [-.25, -.43, -.5], [.08, -.48, -.44], [.38, -.32, -.48]]}

birch:
  synonyms: [birch_tree, silver_birch, aspen, poplar]
  depth: [2.0, 3.0]
  height: [5.5, 8.0]
  mass: 500
  fixed: true
  assorted: true
  material: leaves
  colours: ["#86ad4e", "#9cb552", "#76a352"]
  parts:
    - {shape: hull, points: *trunk, size: [0.26, 0.26, h * 0.8], at: [0, 0, 0], colour: "#e6e3d8"}
    - {shape: hull, points: *trunk, size: [0.2 - 0.012 * i, 0.2 - 0.012 * i, 0.07], at: [0.04 * cos(140 * i), 0.04 * sin(140 * i), 0.4 + 0.45 * i + 0.2 * r], colour: "#3a3835", repeat: [4]}
    - {shape: hull, points: *clump, size: [d * 0.6, d * 0.6, h * 0.4], at: [0, 0, h * 0.6], turn: [0, 0, 360 * r]}
    - {shape: hull, points: *clump, size: [d * 0.56, d * 0.56, h * 0.3], turn: [0, 0, 360 * r], repeat: [5],
       at: [d * 0.22 * cos(144 * i + 360 * a), d * 0.22 * sin(144 * i + 360 * a), h * (0.35 + 0.045 * i)]}

dead_tree:
  synonyms: [bare_tree, snag]
  depth: [2.0, 2.8]
  height: [4.2, 6.0]
  mass: 350
  fixed: true
  assorted: true
  material: wood
  colours: ["#7a6c5d", "#5f5247", "#8f8577"]
  parts:
    - {shape: cone, size: [d * 0.17, d * 0.17, h], at: [0, 0, 0]}
    - {shape: hull, size: [d * 0.5, 0.12, h * (0.2 + 0.08 * r)], at: [d * 0.25 * cos(90 * i), d * 0.25 * sin(90 * i), 1.9 + (h - 1.9) * 0.05 * (3 * i % 4)], turn: [0, 0, 90 * i], repeat: [4], points: &bough
        [[-.5, -.5, -.44], [-.5, .5, -.44], [-.5, 0, -.5], [-.5, 0, -.3], [.5, -.1, .5], [.5, .1, .5], [.5, 0, .47]]}
    - {shape: hull, points: *bough, size: [d * 0.3, 0.08, h * 0.2], turn: [0, 0, 120 * i + 360 * a], repeat: [3],
       at: [d * 0.15 * cos(120 * i + 360 * a), d * 0.15 * sin(120 * i + 360 * a), h * (0.6 + 0.06 * i)]}

bush:
  synonyms: [shrub, shrubbery, thicket]
  depth: [0.9, 1.7]
  height: [0.7, 1.3]
  mass: 25
  fixed: true
  assorted: true
  palette: leaves
  material: leaves
  colours: ["#4a8044", "#3d7448", "#64923f"]
  parts:
    - {shape: hull, size: [d * 0.72, d * 0.72, h], at: [0, 0, 0], turn: [0, 0, 360 * r], points: &mound
        [[.04, 0, .5], [.33, 0, .3], [.1, .32, .34], [-.27, .2, .28], [-.27, -.19, .35], [.11, -.32, .29],
         [.45, .21, -.1], [.11, .48, -.16], [-.31, .39, -.08], [-.5, 0, -.15], [-.31, -.39, -.07], [.11, -.48, -.15], [.46, -.19, -.12],
         [.38, 0, -.5], [.12, .36, -.5], [-.31, .22, -.5], [-.31, -.22, -.5], [.12, -.36, -.5]]}
    - {shape: hull, points: *mound, size: [d * 0.52, d * 0.52, h * (0.5 + 0.3 * s)], turn: [0, 0, 360 * r], repeat: [5],
       at: [d * 0.24 * cos(72 * i + 360 * a), d * 0.24 * sin(72 * i + 360 * a), 0]}

hedge:
  synonyms: [hedgerow, privet]
  depth: [0.6, 0.9]
  width: [2.0, 4.0]
  height: [1.1, 1.6]
  mass: 120
  fixed: true
  palette: leaves
  material: leaves
  colours: ["#3f7442", "#4a8044"]
  parts:
    - {shape: hull, size: [d, w, h], at: [0, 0, 0], points:
        [[-.44, -.5, -.5], [.44, -.5, -.5], [.44, .5, -.5], [-.44, .5, -.5], [-.5, -.5, .3], [.5, -.5, .3], [.5, .5, .3], [-.5, .5, .3],
         [-.32, -.49, .5], [.32, -.49, .5], [.32, .49, .5], [-.32, .49, .5]]}

fern:
  synonyms: [bracken, undergrowth]
  depth: [0.7, 1.2]
  height: [0.4, 0.7]
  mass: 3
  fixed: true
  assorted: true
  material: leaves
  colours: ["#5a9a48", "#4a8a4c", "#74a548"]
  parts:
    - {shape: hull, size: [d/2, d * 0.17, h * (0.4 + 0.25 * r)], at: [d/4 * cos(51.4 * i), d/4 * sin(51.4 * i), 0], turn: [0, 0, 51.4 * i], repeat: [7], points: &frond
        [[-.5, 0, -.5], [-.04, -.5, .12], [-.04, .5, .12], [-.06, 0, .22], [.5, 0, .5]]}
    - {shape: hull, points: *frond, size: [d * 0.3, d * 0.15, h], turn: [0, 0, 72 * i + 360 * a], repeat: [5],
       at: [d * 0.15 * cos(72 * i + 360 * a), d * 0.15 * sin(72 * i + 360 * a), 0]}

rock:
  synonyms: [stone, small_rock]
  depth: [0.4, 0.9]
  width: [0.4, 0.9]
  height: [0.25, 0.55]
  mass: 220
  fixed: true
  assorted: true
  material: concrete
  colours: &greys ["#8d8b86", "#7a7c7c", "#9c9486"]
  variants:
    - - {shape: hull, size: [d, w, h], at: [0, 0, 0], points: &crag
          [[.46, .1, -.5], [.2, .45, -.5], [-.3, .4, -.5], [-.46, -.1, -.5], [-.15, -.45, -.5], [.3, -.38, -.5], [.5, -.1, -.1], [.3, .38, .05], [-.1, .5, -.1],
           [-.5, .15, 0], [-.3, -.38, .1], [.12, -.5, -.1], [.22, -.12, .4], [-.05, .2, .5], [-.24, -.08, .44]]}
    - - {shape: hull, size: [d, w, h], at: [0, 0, 0], points: &slab
          [[.5, .2, -.5], [0, .5, -.5], [-.44, .3, -.5], [-.42, -.3, -.5], [.05, -.5, -.5], [.44, -.28, -.5], [.42, .1, -.05], [.25, -.3, .1], [.05, .4, .15],
           [-.5, 0, 0], [-.32, .22, .42], [-.28, -.22, .5], [-.1, -.44, .1]]}
    - - {shape: hull, points: *crag, size: [d * 0.8, w * 0.85, h], at: [-d * 0.1, w * 0.075, 0], turn: [0, 0, 180]}
      - {shape: hull, points: *slab, size: [d * 0.5, w * 0.5, h * 0.5], at: [d * 0.25, -w * 0.25, 0], colour: light}

boulder:
  synonyms: [big_rock, large_rock, outcrop]
  depth: [1.3, 2.6]
  width: [1.3, 2.6]
  height: [1.0, 1.9]
  mass: 7000
  fixed: true
  assorted: true
  material: concrete
  colours: *greys
  parts:
    - {shape: hull, points: *slab, size: [d * 0.45, w * 0.45, h * (0.3 + 0.2 * r)], at: [d * 0.275, w * 0.5 * (s - 0.5), 0], colour: light}
    - {shape: hull, points: *crag, size: [d * 0.5, w * 0.45, h * (0.35 + 0.3 * r)], at: [d * 0.4 * (s - 0.5), -w * 0.275, 0]}
  variants:
    - - {shape: hull, points: *crag, size: [d * 0.88, w * 0.88, h], at: [-d * 0.06, w * 0.06, 0]}
    - - {shape: hull, points: *slab, size: [d * 0.88, w * 0.88, h], at: [-d * 0.06, w * 0.06, 0]}
    - - {shape: hull, points: *crag, size: [w * 0.88, d * 0.88, h], at: [-d * 0.06, w * 0.06, 0], turn: [0, 0, 90]}

log:
  synonyms: [fallen_tree, fallen_log, tree_trunk, timber]
  depth: [0.45, 0.5]
  width: [1.8, 3.6]
  height: [0.45, 0.5]
  mass: 280
  fixed: true
  assorted: true
  material: wood
  colours: ["#6f5138", "#5e4a38"]
  parts:
    - {shape: cylinder, size: ["min(d, h) * 0.96", "min(d, h) * 0.96", w - 0.02], at: [0, 0, 0], turn: [90, 0, 0]}
    - {shape: cylinder, size: ["min(d, h) * 0.8", "min(d, h) * 0.8", w], at: [0, 0, "min(d, h) * 0.08"], turn: [90, 0, 0], colour: &cut "#cfae7c", material: wood}
    - {shape: hull, points: *trunk, size: [d * 0.3, d * 0.3, h * 0.5], at: [d * 0.24, w * 0.6 * (r - 0.5), h * 0.47], turn: [0, 45, 0]}
    - {shape: hull, points: *mound, size: [d * 0.66, w * 0.3, h * 0.25], at: [0, w * 0.5 * (r - 0.5), "min(d, h) * 0.75"], colour: "#5f8442", material: grass}

stump:
  synonyms: [tree_stump]
  depth: [0.6, 1.0]
  height: [0.3, 0.55]
  mass: 70
  fixed: true
  assorted: true
  material: wood
  colours: ["#6f5138", "#5e4a38"]
  parts:
    - {shape: cylinder, size: [d * 0.62, d * 0.62, h - 0.01], at: [0, 0, 0]}
    - {shape: cylinder, size: [d * 0.53, d * 0.53, 0.01], at: [0, 0, h - 0.01], colour: *cut, material: wood, surface: true}
    - {shape: hull, size: [d * 0.3, d * 0.26, h * (0.6 + 0.3 * r)], at: [d * 0.34 * cos(72 * i), d * 0.34 * sin(72 * i), 0], turn: [0, 0, 72 * i], repeat: [5], points:
        [[-.5, -.5, -.5], [-.5, .5, -.5], [.5, -.15, -.5], [.5, .15, -.5], [-.5, -.2, .5], [-.5, .2, .5]]}

flower_bed:
  synonyms: [flowerbed, flower_border, garden_bed]
  depth: [1.0, 1.6]
  width: [1.8, 3.2]
  height: 0.55
  mass: 600
  fixed: true
  assorted: true
  material: stone
  colours: ["#a9a497", "#a06a50"]
  accents: ["#d9506a", "#ecc440", "#f0ece2", "#9468b8", "#e07b39", "#e895b4"]
  parts:
    - {size: [d, w, 0.2], at: [0, 0, 0]}
    - {size: [d - 0.2, w - 0.2, 0.02], at: [0, 0, 0.2], colour: "#4a3a2c", material: soil}
    - {shape: hull, points: *mound, size: [d - 0.2, (w - 0.2) * 0.4, h * 0.38], at: [0, (w - 0.2) * 0.3 * (i - 1), 0.21], colour: "#4f8445", material: leaves, repeat: [3]}
    - {shape: hull, size: [0.24, 0.24, h * (0.85 + 0.15 * r) - 0.22], turn: [0, 0, 90 * s], colour: any, repeat: [2, 6],
       at: [(d - 0.2) * (i/2 - 0.25 + 0.16 * (s - 0.5)), (w - 0.4) * ((j + 0.3 + 0.4 * r)/nj - 0.5), 0.22], points:
        [[0, 0, -.5], [.5, 0, .25], [.15, .48, .25], [-.4, .29, .25], [-.4, -.29, .25], [.15, -.48, .25], [0, 0, .5]]}

# The water is solid and stands above the ground inside its rim, so every sensor sees the pond as an obstacle.
pond:
  synonyms: [pool, lake, duck_pond]
  depth: [3.5, 6.0]
  width: [4.0, 8.0]
  height: 0.36
  mass: 8000
  fixed: true
  assorted: true
  material: concrete
  colours: *greys
  parts:
    - {shape: hull, size: [d * 0.92, w * 0.92, 0.17], at: [0, 0, 0], colour: "#4a86a0", material: water, points:
        [[.5, .134, -.5], [.366, .366, -.5], [.134, .5, -.5], [-.134, .5, -.5], [-.366, .366, -.5], [-.5, .134, -.5],
         [-.5, -.134, -.5], [-.366, -.366, -.5], [-.134, -.5, -.5], [.134, -.5, -.5], [.366, -.366, -.5], [.5, -.134, -.5],
         [.5, .134, .5], [.366, .366, .5], [.134, .5, .5], [-.134, .5, .5], [-.366, .366, .5], [-.5, .134, .5],
         [-.5, -.134, .5], [-.366, -.366, .5], [-.134, -.5, .5], [.134, -.5, .5], [.366, -.366, .5], [.5, -.134, .5]]}
    - {shape: hull, size: [d * 0.1, w * 0.28, h * (0.88 + 0.12 * r)], at: [d * 0.45, 0, 0], mirror: x, points: &kerb
        [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.4, -.46, .3], [.2, -.44, .4], [.25, .45, .25], [-.35, .44, .45], [-.1, 0, .5]]}
    - {shape: hull, points: *kerb, size: [w * 0.1, d * 0.28, h * (0.88 + 0.12 * r)], at: [0, w * 0.45, 0], turn: [0, 0, 90], mirror: y}
    - {shape: hull, size: [d * 0.2, w * 0.27, h * (0.75 + 0.2 * r)], at: [d * 0.4, w * 0.245, 0], colour: light, mirror: xy, points: &bend
        [[0, -.5, -.5], [.5, -.42, -.5], [-.12, .5, -.5], [-.5, .25, -.5], [.05, -.46, .4], [.35, -.4, .3], [-.18, .4, .5], [-.42, .24, .35]]}
    - {shape: hull, points: *bend, size: [w * 0.2, d * 0.27, h * (0.8 + 0.2 * r)], at: [-d * 0.245, w * 0.4, 0], turn: [0, 0, 90], mirror: xy}
    - {shape: hull, points: *trunk, size: [0.45, 0.45, 0.015], at: [d * 0.5 * (r - 0.5), w * 0.5 * (s - 0.5), 0.17], colour: "#5f9a4c", repeat: [4]}

fountain:
  synonyms: [water_feature]
  depth: [2.8, 4.2]
  height: [2.0, 2.6]
  mass: 6000
  fixed: true
  material: concrete
  colours: ["#c4bfb2", "#a9a69e"]
  parts:
    - {shape: cylinder, size: [d * 0.92, d * 0.92, 0.36], at: [0, 0, 0], colour: &water "#5a9cb8", material: water}
    - {size: [d * 0.08, d * 0.414, 0.48], at: [d * 0.46 * cos(45 * i), d * 0.46 * sin(45 * i), 0], turn: [0, 0, 45 * i], repeat: [8]}
    - {shape: hull, points: *trunk, size: [d * 0.18, d * 0.18, h * 0.72], at: [0, 0, 0]}
    - {shape: cone, size: [d * (0.48 - 0.22 * i), d * (0.48 - 0.22 * i), h * 0.14], at: [0, 0, h * (0.36 + 0.27 * i)], turn: [180, 0, 0], repeat: [2]}
    - {shape: cylinder, size: [d * (0.42 - 0.21 * i), d * (0.42 - 0.21 * i), 0.01], at: [0, 0, h * (0.5 + 0.27 * i)], colour: *water, material: water, repeat: [2]}
    - {shape: cone, size: [d * 0.06, d * 0.06, h * 0.23], at: [0, 0, h * 0.77], colour: "#cfe8f2", material: water}

statue:
  synonyms: [monument, sculpture, memorial]
  depth: [1.3, 1.5]
  height: [3.0, 3.8]
  mass: 3000
  fixed: true
  material: metal
  colours: ["#5f8f7f", "#6b5a3f", "#d5d1c6"]
  parts:
    - {size: [d, d, h * 0.07], at: [0, 0, 0], colour: &plinth "#b5b1a6", material: concrete}
    - {size: [d * 0.68, d * 0.68, h * 0.3], at: [0, 0, h * 0.07], colour: *plinth, material: concrete}
    - {size: [d * 0.8, d * 0.8, h * 0.04], at: [0, 0, h * 0.37], colour: *plinth, material: concrete}
    - {size: [0.02, d * 0.4, h * 0.09], at: [d * 0.34, 0, h * 0.19], colour: "#7a6238"}
    - {size: [h * 0.05, h * 0.045, h * 0.2], at: [h * 0.04 * (i - 0.5), h * 0.07 * (i - 0.5), h * 0.41], repeat: [2]}
    - {shape: hull, size: [h * 0.11, h * 0.16, h * 0.3], at: [0, 0, h * 0.56], points:
        [[-.5, -.48, -.5], [.5, -.48, -.5], [.5, .48, -.5], [-.5, .48, -.5], [-.3, -.5, .42], [.3, -.5, .42], [.3, .5, .42], [-.3, .5, .42], [0, -.15, .5], [0, .15, .5]]}
    - {shape: hull, points: *clump, size: [h * 0.072, h * 0.068, h * 0.085], at: [0, 0, h * 0.855]}
    - {size: [h * 0.036, h * 0.036, h * 0.21], at: [0, h * 0.1, h * 0.63], turn: [8, 0, 0]}
    - {size: [h * 0.034, h * 0.034, h * 0.21], at: [0, -h * 0.11, h * 0.79], turn: [25, 0, 0]}

picnic_table:
  synonyms: [picnic_bench]
  depth: [1.45, 1.6]
  width: [1.6, 2.0]
  height: 0.75
  mass: 70
  clearance: 0.4
  material: planks
  colours: ["#a67c4e", "#8a6747"]
  parts:
    - {size: [d * 0.5, w, 0.045], at: [0, 0, h - 0.045], surface: true}
    - {size: [0.26, w, 0.045], at: [d/2 - 0.13, 0, h * 0.54], mirror: x}
    - {size: [d - 0.04, 0.045, 0.09], at: [0, w/2 - 0.25, h * 0.54 - 0.09], colour: dark, material: wood, mirror: y}
    - {shape: hull, size: [d * 0.3, 0.045, h - 0.045], at: [d * 0.25, w/2 - 0.295, 0], colour: dark, material: wood, mirror: xy, points: &strut
        [[.5, -.5, -.5], [.5, .5, -.5], [.28, -.5, -.5], [.28, .5, -.5], [-.5, -.5, .5], [-.5, .5, .5], [-.28, -.5, .5], [-.28, .5, .5]]}

swing:
  synonyms: [swing_set, swings]
  depth: [1.6, 1.9]
  width: [2.8, 3.4]
  height: [2.2, 2.4]
  mass: 120
  clearance: 1.0
  fixed: true
  material: metal
  colours: ["#bf4034", "#2f6fa3", "#3f8a5c"]
  parts:
    - {shape: cylinder, size: [0.11, 0.11, w], at: [0, 0, h - 0.11], turn: [90, 0, 0], colour: "#e6b52c"}
    - {shape: hull, size: [d/2, 0.08, h - 0.05], at: [d/4, w/2 - 0.08, 0], mirror: xy, points:
        [[.5, -.5, -.5], [.5, .5, -.5], [.4, -.5, -.5], [.4, .5, -.5], [-.5, -.5, .5], [-.5, .5, .5], [-.4, -.5, .5], [-.4, .5, .5]]}
    - {size: [0.02, 0.02, h - 0.58], at: [0, w * 0.2 + 0.42 * (i - 0.5), 0.49], colour: "#8d9297", mirror: y, repeat: [2]}
    - {size: [0.2, 0.48, 0.04], at: [0, w * 0.2, 0.45], colour: "#2b2d30", mirror: y}

slide:
  synonyms: [playground_slide, slippery_dip]
  depth: [3.2, 3.8]
  width: [0.85, 0.95]
  height: [2.6, 2.9]
  mass: 140
  clearance: 1.0
  fixed: true
  colours: ["#bf4034", "#2f6fa3", "#3f8a5c"]
  parts:
    - {size: [0.07, 0.07, h * 0.84], at: [0.08 - d/2 + 0.8 * i, w/2 - 0.08, 0], colour: "#9a7650", material: wood, mirror: y, repeat: [2]}
    - {size: [0.85, w - 0.12, 0.06], at: [0.48 - d/2, 0, h * 0.45 - 0.06], colour: "#b89466", material: planks}
    - {size: [0.73, 0.03, h * 0.18], at: [0.48 - d/2, w/2 - 0.08, h * 0.47], mirror: y}
    - {size: [0.04, w - 0.23, 0.04], at: [0.08 - d/2, 0, h * 0.105 * (i + 1)], colour: "#8d9297", repeat: [3]}
    - {shape: hull, size: [0.96, w, h * 0.16], at: [0.48 - d/2, 0, h * 0.84], points: [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [0, 0, .5]]}
    - {shape: hull, size: [d - 0.9, w - 0.3, h * 0.45], at: [0.45, 0, 0], colour: &chute "#e6b52c", points:
        [[-.5, -.5, .5], [-.5, .5, .5], [-.5, -.5, .45], [-.5, .5, .45], [.5, -.5, -.5], [.5, .5, -.5], [.5, -.5, -.45], [.5, .5, -.45]]}
    - {shape: hull, size: [d - 0.9, 0.04, h * 0.5], at: [0.45, w/2 - 0.13, 0], colour: *chute, mirror: y, points:
        [[-.5, -.5, .5], [-.5, .5, .5], [-.5, -.5, .355], [-.5, .5, .355], [.5, -.5, -.5], [.5, .5, -.5], [.5, -.5, -.355], [.5, .5, -.355]]}

tent:
  synonyms: [camping_tent]
  depth: [2.2, 2.8]
  width: [1.7, 2.3]
  height: [1.2, 1.5]
  mass: 5
  clearance: 0.8
  fixed: true
  assorted: true
  material: fabric
  colours: ["#d9772e", "#4f7f55", "#3f76b0", "#c9a83c"]
  variants:
    - - {shape: hull, size: [d - 0.1, w, h - 0.06], at: [0, 0, 0], points: &ridge
          [[-.5, -.5, -.5], [.5, -.5, -.5], [-.5, .5, -.5], [.5, .5, -.5], [-.5, 0, .5], [.5, 0, .5]]}
      - {shape: hull, points: *ridge, size: [0.02, w * 0.45, h * 0.8], at: [d/2 - 0.05, 0, 0], colour: "#2e2a26"}
      - {size: [0.03, 0.03, h], at: [d/2 - 0.035, 0, 0], colour: "#aeb4b9", mirror: x}
    - - {shape: hull, size: [d * 0.86, w, h], at: [-d * 0.07, 0, 0], points:
          [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.4, -.4, 0], [.4, -.4, 0], [.4, .4, 0], [-.4, .4, 0],
           [-.22, -.22, .36], [.22, -.22, .36], [.22, .22, .36], [-.22, .22, .36], [0, 0, .5]]}
      - {shape: hull, size: [d * 0.4, w * 0.6, h * 0.72], at: [d * 0.3 - 0.01, 0, 0], colour: light, points: &arch
          [[-.5, -.5, -.5], [.5, -.5, -.5], [-.5, .5, -.5], [.5, .5, -.5], [-.5, -.36, .2], [.5, -.36, .2], [-.5, .36, .2], [.5, .36, .2], [-.5, 0, .5], [.5, 0, .5]]}
      - {shape: hull, points: *arch, size: [0.02, w * 0.44, h * 0.6], at: [d/2 - 0.01, 0, 0], colour: "#2e2a26"}

campfire:
  synonyms: [fire_pit, firepit, bonfire]
  depth: [0.9, 1.2]
  height: [0.5, 0.65]
  mass: 60
  fixed: true
  material: concrete
  colours: *greys
  parts:
    - {shape: cylinder, size: [d * 0.76, d * 0.76, 0.03], at: [0, 0, 0], colour: "#33302d", material: soil}
    - {shape: hull, points: *crag, size: [d * 0.22, d * 0.3, 0.16 + 0.05 * r], at: [d * 0.385 * cos(45 * i), d * 0.385 * sin(45 * i), 0], turn: [0, 0, 45 * i], repeat: [8]}
    - {size: [d * 0.55, 0.07, 0.07], at: [0, 0, 0.03 + 0.03 * i], turn: [0, 0, 60 * i], colour: "#4f3826", material: wood, repeat: [3]}
    - {shape: hull, size: [d * 0.3, d * 0.3, h - 0.08], at: [0, 0, 0.08], colour: "#f58a26", material: glow, points: &flame
        [[0, 0, -.5], [.5, 0, -.25], [0, .5, -.2], [-.5, 0, -.25], [0, -.5, -.2], [.08, .05, .5]]}
    - {shape: hull, points: *flame, size: [d * 0.2, d * 0.2, h * 0.55], at: [d * 0.09 * cos(120 * i), d * 0.09 * sin(120 * i), 0.08], colour: "#ffd04a", material: glow, repeat: [3]}
