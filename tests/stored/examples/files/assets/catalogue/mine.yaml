potting_bench:
  synonyms: [garden_table]
  depth: 0.6
  width: [1.0, 1.4]
  height: 1.3
  mass: 25
  against: wall
  clearance: 0.7
  material: wood
  colours: ["#a9794e", "#7f9a94"]
  accents: ["#b0653f", "#e6e2da"]
  parts:
    - {size: [d, w, 0.04], at: [0, 0, h * 0.65], surface: true}
    - {size: [0.05, 0.05, h * 0.65], at: [d/2 - 0.04, w/2 - 0.04, 0], colour: dark, mirror: xy}
    - {size: [d - 0.06, w - 0.06, 0.03], at: [0, 0, 0.2]}
    - shape: cylinder              # a pot for each 0.3 m of the lower shelf, each of its own height and colour
      size: [0.16, 0.16, 0.12 + 0.1 * r]
      at: [0, w * ((i + 0.5) / ni - 0.5), 0.23]
      colour: any
      repeat: [w / 0.3]
  variants:                        # a solid back or a slatted one
    - - {size: [0.02, w, h * 0.35 - 0.04], at: [0.01 - d/2, 0, h * 0.65 + 0.04]}
    - - {size: [0.02, 0.08, h * 0.35 - 0.04], at: [0.01 - d/2, (i - 2) * w / 5, h * 0.65 + 0.04], repeat: [5]}
