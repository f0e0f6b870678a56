# Each block of goods runs through the spine, so one part stocks both faces.
shop_shelf:
  synonyms: [gondola, gondola_shelf, supermarket_shelf, store_shelf, grocery_shelf]
  depth: [0.85, 1.0]
  width: [1.2, 2.4]
  height: [1.5, 1.9]
  mass: 220
  clearance: 0.8
  assorted: true
  colours: ["#e4e2dc", "#cfd3d4"]
  accents: &goods ["#c4473a", "#e0a530", "#3f76b0", "#58994f", "#efe6d0", "#d9772e", "#7d5499", "#3f9c9a", "#8a5a3a"]
  parts:
    - {size: [d, w - 0.06, 0.15], at: [0, 0, 0], colour: dark}
    - {size: [0.06, w - 0.06, h - 0.15], at: [0, 0, 0.15]}
    - {size: [d * 0.6, 0.03, h], at: [0, w/2 - 0.015, 0], mirror: y}
    - {size: [d, w - 0.06, 0.035], at: [0, 0, 0.115 + (i + 1) * (h - 0.15)/4], repeat: [3]}
    - size: [d - 0.04 - 0.12 * s, (w - 0.08)/ni - 0.03, (h - 0.15)/4 * (0.42 + 0.36 * r)]
      at: [0, (w - 0.08) * ((i + 0.5)/ni - 0.5), 0.15 + j * (h - 0.15)/4]
      colour: any
      repeat: ["min(8, 1 + w/0.3)", 4]

# A count of min(1, h/H) leaves a tall extra off an asset that is asked to be lower than H.
checkout:
  synonyms: [till, checkout_counter, cash_register, cash_desk]
  depth: [0.8, 0.95]
  width: [2.2, 2.8]
  height: 1.9
  mass: 140
  clearance: 0.8
  fixed: true
  colours: ["#b5453a", "#3d7a55", "#3b6593"]
  parts:
    - {size: [d - 0.1, w - 0.1, 0.1], at: [0, 0, 0], colour: "#33363a"}
    - {size: [d - 0.04, w - 0.04, 0.72], at: [0, 0, 0.1]}
    - {size: [d, w, 0.04], at: [0, 0, 0.82], colour: "#c6cacd", material: metal, surface: true}
    - {size: [d * 0.6, w * 0.48, 0.02], at: [d * 0.1, -w * 0.23, 0.86], colour: "#26282b", surface: true}
    - {size: [0.34, 0.36, 0.1], at: [0.2 - d/2, w * 0.12, 0.86], colour: "#44484d"}
    - {size: [0.04, 0.05, 0.16], at: [0.3 - d/2, w * 0.12, 0.96], colour: "#44484d"}
    - {size: [0.04, 0.34, 0.25], at: [0.3 - d/2, w * 0.12, 1.08], turn: [0, 15, 0], colour: "#22303c"}
    - {size: [0.08, 0.09, 0.16], at: [d/2 - 0.1, w * 0.14, 0.85], turn: [0, -25, 0], colour: "#33363a"}
    - {size: [0.03, 0.03, h - 1.06], at: [0.06 - d/2, w * 0.28, 0.86], colour: "#8d9297", repeat: &tall ["min(1, h/1.5)"]}
    - {size: [0.1, 0.22, 0.2], at: [0.06 - d/2, w * 0.28, h - 0.2], colour: "#8fe0a0", material: glow, repeat: *tall}

trolley:
  synonyms: [shopping_trolley, shopping_cart, cart]
  depth: [0.9, 1.0]
  width: [0.54, 0.6]
  height: 1.02
  mass: 18
  colours: ["#c4473a", "#3f76b0", "#4a8c55"]
  parts:
    - {size: [d * 0.8, w * 0.8, 0.025], at: [0, 0, 0.11], colour: &wire "#aeb4b9", material: metal}
    - {shape: cylinder, size: [0.11, 0.11, 0.035], at: [d * 0.35, w * 0.36, 0], turn: [90, 0, 0], colour: "#2b2d30", mirror: xy}
    - {size: [0.03, 0.03, 0.89], at: [0.09 - d/2, w/2 - 0.05, 0.11], turn: [0, -8, 0], colour: *wire, mirror: y}
    - {size: [0.04, w, 0.04], at: [0.02 - d/2, 0, h - 0.04]}
    - {size: [d - 0.2, w - 0.1, 0.02], at: [-0.01, 0, 0.48], colour: *wire, material: metal}
    - {size: [d - 0.16 + 0.04 * i, 0.015, 0.03], at: [0.01 * i - 0.005, w/2 - 0.05, 0.6 + 0.13 * i], colour: *wire, mirror: y, repeat: [3]}
    - {size: [0.015, w - 0.08, 0.43], at: [d/2 - 0.075, 0, 0.48], turn: [0, 12, 0], colour: *wire, material: corrugated}
    - {size: [0.02, w - 0.11, 0.4], at: [0.07 - d/2, 0, 0.5], turn: [0, -8, 0]}

produce_stand:
  synonyms: [fruit_stand, vegetable_stand, fruit_stall, produce_display]
  depth: [0.9, 1.2]
  width: [1.4, 2.0]
  height: 1.1
  mass: 120
  clearance: 0.7
  assorted: true
  material: planks
  colours: ["#b08653", "#8a6747"]
  accents: ["#c43b30", "#ec8f24", "#e8cf45", "#74ad42", "#3f7d3c", "#6e3a6b"]
  parts:
    - {size: [d - 0.12, w - 0.12, 0.55], at: [0, 0, 0], colour: dark}
    - {size: [d/2, w, 0.18 + 0.22 * i], at: [d/4 - i * d/2, 0, 0.55], repeat: [2]}
    - shape: hull
      points: [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.3, -.3, .4], [.25, -.35, .3], [.3, .3, .35], [-.3, .3, .5]]
      size: [d/2 - 0.06, w/nj - 0.06, 0.11 + 0.04 * r]
      at: [d/4 - i * d/2, w * ((j + 0.5)/nj - 0.5), 0.73 + 0.22 * i]
      colour: any
      material: gravel
      repeat: [2, "min(6, 1 + w/0.55)"]

chest_freezer:
  synonyms: [island_freezer, deep_freeze, ice_cream_freezer]
  depth: [0.8, 1.0]
  width: [1.6, 2.2]
  height: 0.88
  mass: 130
  clearance: 0.7
  assorted: true
  colours: ["#eef0f1"]
  accents: *goods
  parts:
    - {size: [d, w, 0.12], at: [0, 0, 0], colour: "#4a5057"}
    - {size: [d, w, h - 0.3], at: [0, 0, 0.12]}
    - {size: [0.06, w, 0.18], at: [d/2 - 0.03, 0, h - 0.18], colour: "#4f8fc0", mirror: x}
    - {size: [d - 0.12, 0.06, 0.18], at: [0, w/2 - 0.03, h - 0.18], colour: "#4f8fc0", mirror: y}
    - {size: [d - 0.2, (w - 0.16)/ni - 0.05, 0.06 + 0.07 * r], at: [0, (w - 0.16) * ((i + 0.5)/ni - 0.5), h - 0.18], colour: any, repeat: [5]}
    - {size: [d - 0.12, w - 0.12, 0.015], at: [0, 0, h - 0.03], colour: "#cfe6ee", material: glass}

display_fridge:
  synonyms: [chiller, drinks_fridge, dairy_case, display_cooler]
  depth: [0.7, 0.85]
  width: [1.2, 2.2]
  height: [1.95, 2.1]
  mass: 230
  against: wall
  clearance: 0.8
  assorted: true
  colours: ["#e9ecee", "#3a3f45"]
  accents: ["#f4f1e8", "#f4f1e8", "#5b9bd0", "#e9c655", "#d0584a", "#6cab5c", "#e89440"]
  parts:
    - {size: [d, w - 0.08, 0.35], at: [0, 0, 0]}
    - {size: [0.08, w - 0.08, h - 0.57], at: [0.04 - d/2, 0, 0.35], colour: "#dcebf2"}
    - {size: [d, 0.04, h], at: [0, w/2 - 0.02, 0], mirror: y}
    - {size: [d - 0.02, w - 0.08, 0.22], at: [-0.01, 0, h - 0.22]}
    - {size: [0.02, w - 0.2, 0.13], at: [d/2 - 0.01, 0, h - 0.18], colour: "#a9d8f0", material: glow}
    - {size: [d - 0.16, w - 0.08, 0.03], at: [0, 0, 0.32 + (i + 1) * (h - 0.57)/4], colour: "#d5d9dc", repeat: [3]}
    - size: [d - 0.2 - 0.08 * s, (w - 0.1)/ni - 0.04, (h - 0.57)/4 * (0.4 + 0.35 * r)]
      at: [0, (w - 0.1) * ((i + 0.5)/ni - 0.5), 0.35 + j * (h - 0.57)/4]
      colour: any
      repeat: ["min(7, 1 + w/0.35)", 4]

basket_stack:
  synonyms: [shopping_baskets, shopping_basket, stack_of_baskets]
  depth: 0.34
  width: 0.48
  height: [0.5, 0.75]
  mass: 6
  colours: ["#c4473a", "#3f76b0", "#4a8c55"]
  parts:
    - shape: hull
      points: [[-.38, -.4, -.5], [.38, -.4, -.5], [.38, .4, -.5], [-.38, .4, -.5], [-.5, -.5, .5], [.5, -.5, .5], [.5, .5, .5], [-.5, .5, .5]]
      size: [d, w, 0.22]
      at: [0, 0, i * (h - 0.32)/4]
      repeat: [5]
    - {size: [d - 0.04, w - 0.04, 0.005], at: [0, 0, h - 0.1], colour: dark}
    - {size: [0.015, 0.025, 0.085], at: [d/2 - 0.01, 0, h - 0.1], colour: "#2b2d30", mirror: x}
    - {size: [d, 0.025, 0.015], at: [0, 0, h - 0.015], colour: "#2b2d30"}

deli_counter:
  synonyms: [deli, meat_counter, cheese_counter, bakery_counter, display_case]
  depth: [0.9, 1.1]
  width: [1.8, 2.8]
  height: 1.25
  mass: 220
  clearance: 0.8
  fixed: true
  assorted: true
  colours: ["#7c3b36", "#3d5c4a", "#8a6747"]
  accents: ["#c9605a", "#e6a79a", "#ecc95e", "#f0e2b6", "#a8683a", "#7fa855"]
  parts:
    - {size: [d - 0.12, w - 0.06, 0.1], at: [0, 0, 0], colour: "#33363a"}
    - {size: [d, w, 0.66], at: [0, 0, 0.1]}
    - {size: [d, w, 0.04], at: [0, 0, 0.76], colour: "#eceae4"}
    - {size: [d * 0.28, w/nj - 0.12, 0.05 + 0.08 * r], at: [d * (0.22 - 0.38 * i), (w - 0.1) * ((j + 0.5)/nj - 0.5), 0.8], colour: any, repeat: [2, 5]}
    - shape: hull
      points: [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.5, -.5, .5], [0, -.5, .5], [0, .5, .5], [-.5, .5, .5]]
      size: [d * 0.84, w - 0.04, h - 0.825]
      at: [d * 0.06, 0, 0.8]
      colour: "#d5e8ec"
      material: glass
    - {size: [d * 0.44, w, 0.025], at: [-d * 0.15, 0, h - 0.025], colour: "#c6cacd", material: metal, surface: true}

clothes_rack:
  synonyms: [clothes_rail, clothing_rack, garment_rack]
  depth: 0.55
  width: [1.2, 1.7]
  height: [1.5, 1.65]
  mass: 28
  clearance: 0.6
  assorted: true
  material: metal
  colours: ["#b4b9be", "#33363a"]
  accents: ["#2f4468", "#a8473a", "#e8e2d4", "#5c7a5a", "#d1a646", "#3a3a40", "#c98f94", "#7ea3c4"]
  parts:
    - {size: [d, 0.05, 0.04], at: [0, w/2 - 0.025, 0], mirror: y}
    - {size: [0.03, 0.03, h - 0.07], at: [0, w/2 - 0.025, 0.04], mirror: y}
    - {size: [0.03, w, 0.03], at: [0, 0, h - 0.03]}
    - shape: hull
      points: [[0, 0, .5], [-.5, -.5, .36], [.5, -.5, .36], [.5, .5, .36], [-.5, .5, .36], [-.4, -.5, -.5], [.4, -.5, -.5], [.4, .5, -.5], [-.4, .5, -.5]]
      size: [d * (0.8 + 0.15 * s), 0.07, h * (0.45 + 0.28 * r)]
      at: [0, (w - 0.16) * ((i + 0.5)/ni - 0.5), h * (0.55 - 0.28 * r) - 0.02]
      colour: any
      material: fabric
      repeat: ["min(14, w/0.13)"]

display_table:
  synonyms: [sales_table, promotion_table, merchandise_table]
  depth: [0.8, 1.0]
  width: [1.2, 1.7]
  height: 1.15
  mass: 55
  clearance: 0.6
  assorted: true
  material: wood
  colours: ["#c9a36f", "#e4e0d6", "#6f5138"]
  accents: *goods
  parts:
    - {size: [d, w, 0.05], at: [0, 0, 0.7], surface: true}
    - {size: [0.06, 0.06, 0.7], at: [d/2 - 0.06, w/2 - 0.06, 0], colour: dark, mirror: xy}
    - {size: [d * 0.28, w * 0.6, 0.2], at: [0, 0, 0.75], colour: light, surface: true}
    - {size: [0.02, 0.3, h - 0.95], at: [0, 0, 0.95], colour: "#c4473a", repeat: ["min(1, h)"]}
    - {size: [d * 0.26, w * 0.2, 0.05 + 0.11 * r], at: [d * 0.64 * (i - 0.5), w * 0.3 * (j - 1), 0.75], colour: any, repeat: [2, 3]}
