# Colours that go together. `wood`, `fabric`, `paint` and `leaves` are for the designs that name that palette.
# `floors` gives floors and the ground their colours, by material. Its `fabric` is for rugs.
nordic:
  wood: ["#d8bd92", "#e0c9a2", "#c9a977"]
  fabric: ["#8fa3b0", "#a9b5a4", "#6f8596", "#c9a66b"]
  paint: ["#eeeeea", "#b9c7c9"]
  leaves: ["#5d8c4a", "#6c9a52", "#4f7d45"]
  walls: ["#f1efe9", "#e6e9e8"]
  floors: {planks: ["#c4a67c", "#b9a286"], tile: ["#c9d0d2", "#aab4b8"], carpet: ["#aeb2b3"], fabric: ["#e2ddd0", "#7f939f"]}
warm:
  wood: ["#a9744a", "#96623c", "#b98552"]
  fabric: ["#b5583f", "#c99a45", "#7c8450", "#8c4a3c"]
  paint: ["#efe4cc", "#8fa083"]
  leaves: ["#6a8f3e", "#7c9a42", "#58803c"]
  walls: ["#f0e3cc", "#ecd9bd"]
  floors: {planks: ["#c79c66", "#cfa873"], tile: ["#c98f6c", "#dcc9a8"], carpet: ["#c2ad8c"], fabric: ["#8e4a3c", "#e0d0ac"]}
classic:
  wood: ["#6b452c", "#7a4e30", "#5d3b28"]
  fabric: ["#3f5f55", "#7b3438", "#39506e", "#b49a6a"]
  paint: ["#e8e1cf", "#44605a"]
  leaves: ["#47753d", "#3f6b3a", "#588444"]
  walls: ["#e9e2d0", "#d9e0d0"]
  floors: {planks: ["#b3865a", "#a97c50"], tile: ["#ddd8cb", "#b9c2b6"], carpet: ["#a39a86"], fabric: ["#7d3a3a", "#3f5470"]}
coastal:
  wood: ["#e3dccb", "#cdbb9c", "#b9a584"]
  fabric: ["#4d82a8", "#7fb2bf", "#e0b95c", "#33567a"]
  paint: ["#f2f1ec", "#7fa9c2"]
  leaves: ["#6f9d5a", "#80a862", "#5f9156"]
  walls: ["#f3f2ec", "#dde9ee"]
  floors: {planks: ["#b99f7d", "#ad9578"], tile: ["#a9c8d3", "#dfe0d8"], carpet: ["#9fb1bc"], fabric: ["#5f8cab", "#e6dcc2"]}
urban:
  wood: ["#8a6a4a", "#4a4642", "#a9865c"]
  fabric: ["#5d6268", "#c2803a", "#35706f", "#8b9096"]
  paint: ["#4c5258", "#d9dadb"]
  leaves: ["#5a8748", "#668f4c", "#4c7a44"]
  walls: ["#e4e3e0", "#d8d7d3"]
  floors: {planks: ["#a89078", "#b99b74"], tile: ["#8f9498", "#c4c3be"], carpet: ["#858c93"], fabric: ["#c9c5bb", "#4f565e"]}
autumn:
  wood: ["#b07a45", "#8f5f38", "#c39660"]
  fabric: ["#d08a34", "#5e7561", "#a04a32", "#6a4f66"]
  paint: ["#d9c9a3", "#a85f44"]
  leaves: ["#c98a32", "#b5562c", "#d4ae3e", "#7f8c3a"]
  walls: ["#efe6d4", "#e8dac6"]
  floors:
    {planks: ["#c8a271", "#bd9466"], tile: ["#d6c6a9", "#b9ab92"], carpet: ["#b39f82"], fabric: ["#657a68", "#e2d3b0"], grass: ["#8a9a4c", "#94994e"]}
