simgen build flat --count 16 --out packs/flats
simgen build flat --count 4 --seed 1 --out packs/unseen

simgen train packs/flats --steps 500000 --out runs/first
simgen eval runs/first packs/unseen --gif first.gif
simgen eval greedy packs/unseen

simgen train packs/flats --steps 600000 --out runs/first --resume
