# The eight levels of SimWorld Studio (arXiv 2605.09423), for the teacher `ladder`.
# They differ only in length and clutter.
# Its paths, headings, densities and thresholds are as published. It gives no size of ground, so ours fits each path.
worlds: 160
episodes: 40
steps: 2000000
edits: 0
teachers:
  ladder: {window: 200}  # for the reference's five epochs, of 40 episodes each
levels:
  - {family: families/scattered.py, set: {density: 0.00, size: 12}, path: [4, 8], heading: 15, threshold: 0.80}
  - {family: families/scattered.py, set: {density: 0.05, size: 12}, path: [6, 10], heading: 30, threshold: 0.75}
  - {family: families/scattered.py, set: {density: 0.10, size: 16}, path: [8, 14], heading: 45, threshold: 0.70}
  - {family: families/scattered.py, set: {density: 0.15, size: 18}, path: [10, 18], heading: 60, threshold: 0.65}
  - {family: families/scattered.py, set: {density: 0.20, size: 22}, path: [12, 22], heading: 90, threshold: 0.60}
  - {family: families/scattered.py, set: {density: 0.25, size: 24}, path: [15, 26], heading: 120, threshold: 0.55}
  - {family: families/scattered.py, set: {density: 0.30, size: 28}, path: [20, 30], heading: 150, threshold: 0.50}
  - {family: families/scattered.py, set: {density: 0.35, size: 32}, path: [25, 35], heading: 180, threshold: 0.45}
