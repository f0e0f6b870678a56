# A cabin is one painted hull with two dark ones through it, lengthwise and across, which leaves the pillars showing.
# Likewise one pale cylinder through an axle makes the hubs on both sides.
car:
  synonyms: [automobile, sedan, saloon_car, hatchback, parked_car, vehicle]
  depth: [4.0, 4.7]
  width: [1.74, 1.86]
  height: [1.42, 1.58]
  mass: 1350
  vehicle: true
  assorted: true
  colours: ["#b23a32", "#2f5688", "#e6e6e2", "#a9aeb3", "#3a3e44", "#3f6b58", "#d6a83c", "#7fa6c2"]
  parts:
    - shape: hull
      points: [[-.47, -.47, -.5], [-.47, .47, -.5], [.47, -.47, -.5], [.47, .47, -.5], [.5, -.42, -.25], [.5, .42, -.25], [.5, -.42, .16], [.5, .42, .16],
               [.42, -.5, .2], [.42, .5, .2], [.25, -.48, .5], [.25, .48, .5], [-.47, -.46, .5], [-.47, .46, .5], [-.5, -.44, -.25], [-.5, .44, -.25],
               [-.5, -.44, .3], [-.5, .44, .3], [-.42, -.5, .2], [-.42, .5, .2]]
      size: [d - 0.02, w - 0.04, h * 0.62 - 0.2]
      at: [0, 0, 0.2]
    - {shape: cylinder, size: [0.64, 0.64, 0.22], at: [d * 0.3, w/2 - 0.12, 0], turn: [90, 0, 0], colour: &tyre "#232527", mirror: xy}
    - {shape: cylinder, size: [0.36, 0.36, w], at: [d * 0.3, 0, 0.14], turn: [90, 0, 0], colour: &hub "#b9bec2", mirror: x}
    - {size: [0.06, w * 0.2, 0.11], at: [d/2 - 0.03, w * 0.29, h * 0.36], colour: &lit "#fff4d6", mirror: y}
    - {size: [0.06, w * 0.2, 0.11], at: [0.03 - d/2, w * 0.31, h * 0.42], colour: &red "#a11f1c", mirror: y}
    - {size: [d, w * 0.6, 0.12], at: [0, 0, 0.34], colour: *tyre}
  variants:
    - - {shape: hull, size: [d * 0.56, w * 0.88, h * 0.38], at: [-d * 0.06, 0, h * 0.62], points: &saloon
          [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.28, -.41, .5], [.2, -.41, .5], [.2, .41, .5], [-.28, .41, .5]]}
      - {shape: hull, points: *saloon, size: [d * 0.56 + 0.14, w * 0.78, h * 0.38 - 0.012], at: [-d * 0.06, 0, h * 0.62], colour: &pane "#2a3a47"}
      - {shape: hull, points: *saloon, size: [d * 0.48, w * 0.91, h * 0.34], at: [-d * 0.06, 0, h * 0.62], colour: *pane}
    - - {shape: hull, size: [d * 0.68, w * 0.88, h * 0.38], at: [-d * 0.11, 0, h * 0.62], points: &estate
          [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.4, -.41, .5], [.24, -.41, .5], [.24, .41, .5], [-.4, .41, .5]]}
      - {shape: hull, points: *estate, size: [d * 0.68 + 0.12, w * 0.78, h * 0.38 - 0.012], at: [-d * 0.11, 0, h * 0.62], colour: *pane}
      - {shape: hull, points: *estate, size: [d * 0.58, w * 0.91, h * 0.34], at: [-d * 0.1, 0, h * 0.62], colour: *pane}

van:
  synonyms: [delivery_van, minivan, panel_van]
  depth: [4.9, 5.6]
  width: [1.95, 2.05]
  height: [2.1, 2.45]
  mass: 2200
  vehicle: true
  assorted: true
  colours: ["#e9e9e5", "#e9e9e5", "#d6a83c", "#3b5f8c", "#a9aeb3"]
  accents: ["#b23a32", "#3f8a5c", "#2b3f5c"]
  parts:
    - shape: hull
      points: [[-.5, -.5, -.5], [-.5, .5, -.5], [.5, -.47, -.5], [.5, .47, -.5], [.5, -.45, .25], [.5, .45, .25], [.38, -.5, .5], [.38, .5, .5], [-.5, -.5, .5], [-.5, .5, .5]]
      size: [d - 0.08, w - 0.04, 0.95]
      at: [0, 0, 0.25]
    - {shape: hull, size: [d * 0.86, w - 0.04, h - 1.2], at: [0.04 - d * 0.07, 0, 1.2], points:
        [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.5, -.46, .5], [.34, -.46, .5], [.34, .46, .5], [-.5, .46, .5]]}
    - {shape: hull, size: [d * 0.2, w * 0.84, (h - 1.2) * 0.7], at: [d * 0.26 + 0.06, 0, 1.22], colour: *pane, points: &cab
        [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.5, -.472, .5], [.02, -.472, .5], [.02, .472, .5], [-.5, .472, .5]]}
    - {shape: hull, points: *cab, size: [d * 0.2, w - 0.02, (h - 1.2) * 0.66], at: [d * 0.235, 0, 1.24], colour: *pane}
    - {size: [d * 0.5, w - 0.02, 0.2], at: [-d * 0.2, 0, 0.9], colour: accent}
    - {shape: cylinder, size: [0.7, 0.7, 0.24], at: [d * 0.31, w/2 - 0.128, 0], turn: [90, 0, 0], colour: *tyre, mirror: xy}
    - {shape: cylinder, size: [0.38, 0.38, w], at: [d * 0.31, 0, 0.16], turn: [90, 0, 0], colour: *hub, mirror: x}
    - {size: [d, w * 0.92, 0.22], at: [0, 0, 0.3], colour: "#3a3e44"}
    - {size: [0.06, 0.34, 0.16], at: [d/2 - 0.05, w * 0.32, 0.75], colour: *lit, mirror: y}
    - {size: [0.04, 0.14, 0.36], at: [0.04 - d/2, w * 0.42, 0.8], colour: *red, mirror: y}

bus:
  synonyms: [coach, city_bus]
  depth: [10.0, 12.0]
  width: 2.55
  height: [3.0, 3.2]
  mass: 11500
  vehicle: true
  assorted: true
  colours: ["#b9352e", "#2f6fa3", "#3f8a5c", "#e0ac2c"]
  parts:
    - {size: [d - 0.06, w - 0.06, 1.0], at: [0, 0, 0.3]}
    - {size: [d - 0.1, w - 0.1, h - 1.95], at: [0, 0, 1.3], colour: *pane}
    - {size: [0.14, w - 0.06, h - 1.95], at: [(d - 1.6) * i/5 - d/2 + 0.11, 0, 1.3], repeat: [6]}
    - {shape: hull, size: [d - 0.06, w - 0.06, 0.45], at: [0, 0, h - 0.65], colour: "#ecebe6", points:
        [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.49, -.45, .5], [.49, -.45, .5], [.49, .45, .5], [-.49, .45, .5]]}
    - {size: [d * 0.22, w * 0.6, 0.2], at: [-d * 0.15, 0, h - 0.2], colour: *hub}
    - {size: [0.14, w * 0.6, 0.22], at: [d/2 - 0.07, 0, h - 0.6], colour: "#f0b040", material: glow}
    - {size: [1.05, 0.04, h - 1.1], at: [d/2 - 0.8 - i * d * 0.48, 0.03 - w/2, 0.4], colour: "#3c505e", repeat: [2]}
    - {shape: cylinder, size: [0.96, 0.96, 0.3], at: [d * 0.28, w/2 - 0.16, 0], turn: [90, 0, 0], colour: *tyre, mirror: xy}
    - {shape: cylinder, size: [0.5, 0.5, w], at: [d * 0.28, 0, 0.23], turn: [90, 0, 0], colour: *hub, mirror: x}
    - {size: [0.04, 0.36, 0.16], at: [d/2 - 0.02, w * 0.34, 0.65], colour: *lit, mirror: y}
    - {size: [0.04, 0.18, 0.36], at: [0.02 - d/2, w * 0.4, 0.8], colour: *red, mirror: y}

truck:
  synonyms: [lorry, box_truck, delivery_truck]
  depth: [6.8, 8.5]
  width: [2.35, 2.5]
  height: [3.1, 3.6]
  mass: 7000
  vehicle: true
  assorted: true
  colours: ["#b23a32", "#2f5688", "#3f6b58", "#d6a83c"]
  parts:
    - {size: [d - 0.2, w * 0.5, 0.45], at: [0, 0, 0.55], colour: "#3a3e44"}
    - {size: [d - 2.0, w - 0.02, h - 1.0], at: [-1.0, 0, 1.0], colour: "#e6e5df"}
    - {size: [d - 2.6, w, h * 0.16], at: [-1.0, 0, h * 0.55]}
    - {size: [1.8, w - 0.14, 1.1], at: [d/2 - 0.95, 0, 0.5]}
    - {shape: hull, size: [1.8, w - 0.14, 1.0], at: [d/2 - 0.95, 0, 1.6], points: &raked
        [[-.5, -.5, -.5], [.5, -.5, -.5], [.5, .5, -.5], [-.5, .5, -.5], [-.5, -.5, .5], [.36, -.5, .5], [.36, .5, .5], [-.5, .5, .5]]}
    - {shape: hull, points: *raked, size: [1.35, w - 0.4, 0.75], at: [d/2 - 0.72, 0, 1.68], colour: *pane}
    - {shape: hull, points: *raked, size: [1.0, w - 0.12, 0.65], at: [d/2 - 0.75, 0, 1.72], colour: *pane}
    - {shape: wedge, size: [1.4, w - 0.4, (h - 2.6) * 0.9], at: [d/2 - 1.15, 0, 2.6]}
    - {size: [0.06, w * 0.5, 0.6], at: [d/2 - 0.03, 0, 0.75], colour: "#3a3e44"}
    - {size: [0.06, 0.32, 0.18], at: [d/2 - 0.03, w * 0.36, 0.8], colour: *lit, mirror: y}
    - {shape: cylinder, size: [0.95, 0.95, 0.34], at: [d/2 - 1.15 - i * (d - 2.7), w/2 - 0.19, 0], turn: [90, 0, 0], colour: *tyre, mirror: y, repeat: [2]}
    - {shape: cylinder, size: [0.48, 0.48, w - 0.02], at: [d/2 - 1.15 - i * (d - 2.7), 0, 0.235], turn: [90, 0, 0], colour: *hub, repeat: [2]}

# Each tyre is a ring of ten boxes, as a disc would hide what lies behind it. A centre stand holds it up.
bicycle:
  synonyms: [bike, cycle, pushbike]
  depth: 1.76
  width: 0.56
  height: 1.02
  mass: 14
  assorted: true
  colours: ["#b23a32", "#2f6fa3", "#3f8a7c", "#d6a83c"]
  parts:
    - {size: [0.22, 0.04, 0.04], at: [d * 0.295 + 0.32 * sin(36 * i), 0, "0.32 + 0.02 - 0.32 * cos(36 * i) - 0.11 * max(sin(36 * i), -sin(36 * i)) - 0.02 * max(cos(36 * i), -cos(36 * i))"],
       turn: [0, -36 * i, 0], colour: *tyre, mirror: x, repeat: [10]}
    - {size: [0.62, 0.008, 0.008], at: [d * 0.295, 0, 0.117], turn: [0, 45, 0], colour: *hub, mirror: x}
    - {size: [0.62, 0.008, 0.008], at: [d * 0.295, 0, 0.117], turn: [0, -45, 0], colour: *hub, mirror: x}
    - {size: [0.035, 0.035, 0.62], at: [-d * 0.1, 0, 0.28], turn: [0, -16, 0]}
    - {size: [0.035, 0.035, 0.7], at: [d * 0.24, 0, 0.32], turn: [0, -16, 0]}
    - {size: [d * 0.34, 0.035, 0.035], at: [d * 0.04, 0, 0.76]}
    - {size: [d * 0.39, 0.04, 0.04], at: [d * 0.08, 0, 0.28], turn: [0, -44, 0]}
    - {size: [d * 0.3, 0.03, 0.025], at: [-d * 0.215, 0, 0.32], turn: [0, -57, 0]}
    - {size: [d * 0.25, 0.03, 0.025], at: [-d * 0.175, 0, 0.29], turn: [0, 5, 0]}
    - {size: [0.25, 0.13, 0.05], at: [-d * 0.15, 0, 0.88], colour: "#4a3628"}
    - {size: [0.03, w, 0.03], at: [d * 0.185, 0, h - 0.03], colour: *tyre}
    - {size: [0.02, 0.02, 0.34], at: [-d * 0.06, 0.08, 0], turn: [28, 0, 0], colour: *hub, mirror: y}

bench:
  synonyms: [park_bench, street_bench]
  depth: 0.5
  width: [1.4, 1.8]
  height: 0.85
  mass: 35
  clearance: 0.5
  material: wood
  colours: ["#8a6747", "#4e6e55", "#a67c4e"]
  parts:
    - {size: [d, w, 0.05], at: [0, 0, h * 0.48], material: planks, surface: true}
    - {size: [0.03, w, h * 0.15], at: [0.06 - d/2, 0, h * (0.65 + 0.2 * i)], repeat: [2]}
    - {size: [0.04, 0.06, h * 0.98], at: [0.025 - d/2, w/2 - 0.15, 0], colour: &iron "#3b3f44", mirror: y}
    - {size: [0.05, 0.06, h * 0.72], at: [d/2 - 0.035, w/2 - 0.15, 0], colour: *iron, mirror: y}
    - {size: [d - 0.02, 0.06, 0.035], at: [0, w/2 - 0.15, i * h * 0.72], colour: *iron, mirror: y, repeat: [2]}

# The pole is at the origin, so the declared depth is twice the arm's reach.
street_lamp:
  synonyms: [streetlight, street_light, lamp_post, lamppost, streetlamp]
  depth: [1.8, 2.2]
  width: 0.3
  height: [4.5, 5.5]
  mass: 90
  fixed: true
  material: metal
  colours: ["#4a5057", "#33423c"]
  parts:
    - {shape: cylinder, size: [w * 0.75, w * 0.75, 0.9], at: [0, 0, 0]}
    - {shape: cylinder, size: [0.11, 0.11, h - 1.15], at: [0, 0, 0.9]}
    - {shape: hull, size: [d * 0.27, 0.07, 0.32], at: [d * 0.135 - 0.03, 0, h - 0.34], points:
        [[-.5, -.5, -.5], [-.5, .5, -.5], [-.5, -.5, -.2], [-.5, .5, -.2], [.5, -.5, .25], [.5, .5, .25], [.5, -.5, .5], [.5, .5, .5]]}
    - {size: [d * 0.28, w, 0.1], at: [d * 0.36, 0, h - 0.1]}
    - {size: [d * 0.22, w * 0.8, 0.06], at: [d * 0.37, 0, h - 0.16], colour: "#ffe9b0", material: glow}

traffic_light:
  synonyms: [traffic_signal, stoplight, stop_light]
  depth: 0.44
  width: 0.42
  height: [3.1, 3.4]
  mass: 60
  fixed: true
  material: metal
  colours: ["#4a5057"]
  parts:
    - {shape: cylinder, size: [0.12, 0.12, h - 0.1], at: [0, 0, 0]}
    - {size: [0.02, w, 1.05], at: [0.05, 0, h - 1.05], colour: "#e0b52c"}
    - {size: [d/2 - 0.08, w * 0.72, 0.92], at: [d/4 + 0.02, 0, h - 0.985], colour: *tyre}
    - {shape: cylinder, size: [0.2, 0.2, 0.02], at: [d/2 - 0.01, 0, h - 0.34], turn: [0, 90, 0], colour: "#f0402f", material: glow}
    - {shape: cylinder, size: [0.2, 0.2, 0.02], at: [d/2 - 0.01, 0, h - 0.625], turn: [0, 90, 0], colour: "#c98f1f"}
    - {shape: cylinder, size: [0.2, 0.2, 0.02], at: [d/2 - 0.01, 0, h - 0.91], turn: [0, 90, 0], colour: "#2f9c58"}
    - {size: [0.08, 0.11, 0.18], at: [0.07, 0, 1.05], colour: "#e0b52c"}

road_sign:
  synonyms: [street_sign, traffic_sign, signpost, sign, stop_sign]
  depth: 0.14
  width: 0.62
  height: [2.6, 2.9]
  mass: 18
  fixed: true
  assorted: true
  material: metal
  colours: ["#8d9297"]
  parts:
    - {shape: cylinder, size: [0.08, 0.08, h - 0.1], at: [0, 0, 0]}
  variants:
    - - {shape: cylinder, size: [w, w, 0.02], at: [0.05, 0, h - w], turn: [0, 90, 0], colour: &stop "#c4302a"}
      - {size: [0.01, w * 0.7, w * 0.18], at: [0.065, 0, h - w * 0.59], colour: &white "#f2f0ea"}
    - - {shape: hull, size: [0.02, w, w * 0.88], at: [0.05, 0, h - w * 0.88], colour: *stop, points: &triangle
          [[-.5, -.5, -.5], [.5, -.5, -.5], [-.5, .5, -.5], [.5, .5, -.5], [-.5, 0, .5], [.5, 0, .5]]}
      - {shape: hull, points: *triangle, size: [0.01, w * 0.62, w * 0.54], at: [0.065, 0, h - w * 0.77], colour: *white}
    - - {size: [0.02, w, w], at: [0.05, 0, h - w], colour: "#2b62a8"}
      - {size: [0.01, w * 0.14, w * 0.42], at: [0.065, 0, h - w * 0.87], colour: *white}
      - {shape: hull, points: *triangle, size: [0.01, w * 0.5, w * 0.33], at: [0.065, 0, h - w * 0.45], colour: *white}

hydrant:
  synonyms: [fire_hydrant, fireplug]
  depth: 0.34
  width: 0.38
  height: [0.7, 0.8]
  mass: 70
  fixed: true
  colours: ["#bf332b", "#dcae2a"]
  parts:
    - {shape: cylinder, size: [0.3, 0.3, 0.05], at: [0, 0, 0], colour: dark}
    - {shape: cylinder, size: [0.2, 0.2, h - 0.2], at: [0, 0, 0.05]}
    - {shape: cylinder, size: [0.27, 0.27, 0.035], at: [0, 0, h - 0.18], colour: dark}
    - {shape: cone, size: [0.23, 0.23, 0.13], at: [0, 0, h - 0.145]}
    - {size: [0.045, 0.045, 0.06], at: [0, 0, h - 0.06], colour: *hub}
    - {shape: cylinder, size: [0.1, 0.1, w], at: [0, 0, h * 0.58], turn: [90, 0, 0], colour: *hub}
    - {shape: cylinder, size: [0.13, 0.13, d/2], at: [d/4, 0, h * 0.44], turn: [0, 90, 0], colour: *hub}

bollard:
  synonyms: [traffic_bollard, safety_post]
  depth: [0.16, 0.22]
  height: [0.85, 1.0]
  mass: 40
  fixed: true
  material: metal
  colours: ["#3b3f44", "#dcae2a"]
  parts:
    - {shape: cylinder, size: [d * 0.9, d * 0.9, h - 0.05], at: [0, 0, 0]}
    - {shape: cylinder, size: [d * 0.94, d * 0.94, 0.08], at: [0, 0, h * 0.72], colour: *white}
    - {shape: cone, size: [d, d, 0.05], at: [0, 0, h - 0.05]}

litter_bin:
  synonyms: [street_bin, park_bin, public_bin, litter_basket]
  depth: [0.45, 0.55]
  height: [0.9, 1.05]
  mass: 35
  fixed: true
  material: metal
  colours: ["#35553f", "#3b3f44"]
  parts:
    - {shape: cylinder, size: [d * 0.92, d * 0.92, h * 0.74], at: [0, 0, 0]}
    - {shape: cylinder, size: [d * 0.96, d * 0.96, 0.04], at: [0, 0, h * 0.62], colour: "#c2a14a"}
    - {size: [d * 0.4, d * 0.76, h * 0.14], at: [0, 0, h * 0.74], colour: "#17191a"}
    - {shape: cylinder, size: [d, d, h * 0.05], at: [0, 0, h * 0.88]}
    - {shape: cone, size: [d, d, h * 0.07], at: [0, 0, h * 0.93]}

wheelie_bin:
  synonyms: [wheeled_bin, garbage_bin, refuse_bin]
  depth: 0.72
  width: 0.58
  height: 1.07
  mass: 14
  assorted: true
  colours: ["#3c6b48", "#44484d", "#35608f", "#6b4e38"]
  parts:
    - {shape: hull, size: [d - 0.1, w - 0.04, h - 0.07], at: [0.03, 0, 0], points:
        [[-.4, -.38, -.5], [.36, -.38, -.5], [.36, .38, -.5], [-.4, .38, -.5], [-.5, -.5, .5], [.5, -.5, .5], [.5, .5, .5], [-.5, .5, .5]]}
    - {size: [d - 0.06, w, 0.05], at: [0.03, 0, h - 0.07], colour: dark}
    - {size: [d * 0.6, w * 0.7, 0.02], at: [0.03, 0, h - 0.02]}
    - {size: [0.07, w * 0.75, 0.03], at: [0.035 - d/2, 0, h - 0.08], colour: *tyre}
    - {shape: cylinder, size: [0.22, 0.22, 0.06], at: [0.13 - d/2, w/2 - 0.05, 0], turn: [90, 0, 0], colour: *tyre, mirror: y}

postbox:
  synonyms: [mailbox, post_box, pillar_box, letterbox]
  depth: [0.5, 0.58]
  height: [1.35, 1.5]
  mass: 180
  clearance: 0.5
  fixed: true
  colours: ["#b92b27", "#2b4f8c", "#dcae2a"]
  parts:
    - {shape: cylinder, size: [d * 0.94, d * 0.94, 0.22], at: [0, 0, 0], colour: *tyre}
    - {shape: cylinder, size: [d * 0.86, d * 0.86, h - 0.38], at: [0, 0, 0.22]}
    - {shape: cylinder, size: [d, d, 0.07], at: [0, 0, h - 0.16]}
    - {shape: cone, size: [d * 0.94, d * 0.94, 0.09], at: [0, 0, h - 0.09]}
    - {size: [0.08, d * 0.46, 0.05], at: [d * 0.44 - 0.04, 0, h - 0.32], colour: *tyre}
    - {size: [0.05, d * 0.3, 0.2], at: [d * 0.44 - 0.025, 0, h - 0.62], colour: *white}

bus_stop:
  synonyms: [bus_shelter, tram_stop]
  depth: [1.3, 1.5]
  width: [3.0, 3.8]
  height: 2.5
  mass: 450
  clearance: 0.6
  fixed: true
  material: metal
  colours: ["#3b4a55", "#35553f"]
  parts:
    - {size: [0.07, 0.07, h - 0.26], at: [0.1 - d/2 + i * (d - 0.4), w/2 - 0.1, 0], mirror: y, repeat: [2]}
    - {size: [d, w, 0.1], at: [0, 0, h - 0.26]}
    - {size: [0.02, w - 0.27, h - 0.45], at: [0.1 - d/2, 0, 0.1], colour: "#bcd8e0", material: glass}
    - {size: [d - 0.47, 0.02, h - 0.45], at: [-0.1, w/2 - 0.1, 0.1], colour: "#bcd8e0", material: glass}
    - {size: [d - 0.47, 0.06, h - 0.45], at: [-0.1, 0.1 - w/2, 0.1], colour: "#f0d9a8", material: glow}
    - {size: [0.36, w * 0.6, 0.05], at: [0.29 - d/2, 0, 0.43], colour: "#a67c4e", material: wood, surface: true}
    - {size: [0.3, 0.05, 0.43], at: [0.29 - d/2, w * 0.24, 0], mirror: y}
    - {size: [0.05, w * 0.3, 0.16], at: [d/2 - 0.04, 0, h - 0.16], colour: "#e0b52c"}

planter:
  synonyms: [planter_box, flower_box, flower_tub]
  depth: [0.6, 0.8]
  width: [1.0, 1.8]
  height: [0.85, 1.0]
  mass: 300
  fixed: true
  assorted: true
  material: concrete
  colours: ["#b5b1a8", "#6b6e70", "#a8704f"]
  accents: ["#d9506a", "#ecc440", "#f0ece2", "#9468b8"]
  parts:
    - {size: [d - 0.06, w - 0.06, h * 0.44], at: [0, 0, 0]}
    - {size: [d, w, h * 0.08], at: [0, 0, h * 0.44], colour: light}
    - {size: [d - 0.12, w - 0.12, 0.01], at: [0, 0, h * 0.52], colour: "#4a3a2c", material: soil}
    - {shape: hull, size: [d * 0.85, w * 0.36, h * (0.38 + 0.06 * r)], at: [0, w * 0.28 * (i - 1), h * 0.52], colour: "#4f8445", material: leaves, repeat: [3], points: &tuft
        [[-.3, -.3, -.5], [.3, -.3, -.5], [.3, .3, -.5], [-.3, .3, -.5], [.5, 0, 0], [.25, .5, .05], [-.25, .5, -.05], [-.5, 0, .05], [-.25, -.5, 0], [.25, -.5, -.05],
         [.24, .1, .45], [-.16, .22, .5], [-.08, -.25, .46]]}
    - {shape: hull, points: *tuft, size: [0.13, 0.13, 0.1], at: [d * 0.3 * (r - 0.5), w * (0.28 * (i - 1) + 0.1 * (j - 0.5)), h * 0.94 - 0.1 + 0.04 * s], colour: accent, repeat: [3, 2]}

fence:
  synonyms: [fence_panel, railing, picket_fence, garden_fence]
  depth: 0.1
  width: [1.8, 3.0]
  height: [1.0, 1.3]
  mass: 30
  fixed: true
  material: wood
  colours: ["#9a7650", "#e6e2d8", "#6f5a45"]
  parts:
    - {size: [d, 0.1, h], at: [0, w/2 - 0.05, 0], mirror: y}
  variants:
    - - {size: [0.04, w - 0.2, 0.08], at: [-0.01, 0, h * (0.15 + 0.5 * i)], colour: dark, repeat: [2]}
      - {size: [0.025, (w - 0.2)/ni * 0.6, h * 0.9 - 0.05], at: [0.0225, (w - 0.2) * ((i + 0.5)/ni - 0.5), 0.05], repeat: ["min(12, w/0.2)"]}
    - - {size: [0.04, w - 0.2, h * 0.9 - 0.04], at: [0, 0, 0], material: planks}
      - {size: [d * 0.8, w - 0.2, 0.04], at: [0, 0, h * 0.9 - 0.04], colour: dark}

# Asked for at the height of its top, it has no parasol.
cafe_table:
  synonyms: [patio_table, terrace_table, parasol_table, parasol]
  depth: [1.8, 2.1]
  height: [2.35, 2.5]
  mass: 40
  material: fabric
  colours: ["#b5453a", "#e9e1cc", "#3d6b55", "#3b6593"]
  parts:
    - {shape: cylinder, size: [0.6, 0.6, 0.06], at: [0, 0, 0], colour: *iron}
    - {size: [0.04, 0.04, h - 0.06], at: [0, 0, 0.06], colour: *iron}
    - {shape: cylinder, size: [0.8, 0.8, 0.03], at: [0, 0, 0.71], colour: "#e4e0d6", surface: true}
    - {shape: hull, size: [d, d, h - 2.03], at: [0, 0, 1.98], repeat: ["min(1, h/2.1)"], points:
        [[0, 0, .5], [.5, .21, -.5], [.21, .5, -.5], [-.21, .5, -.5], [-.5, .21, -.5], [-.5, -.21, -.5], [-.21, -.5, -.5], [.21, -.5, -.5], [.5, -.21, -.5]]}
