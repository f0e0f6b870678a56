simgen generate "a two-bedroom flat with a dining table and four chairs" --count 12 --out packs/homes
simgen info packs/homes

simgen edit packs/homes "add two plants to the living room" --out packs/greener

cat > yard.py <<'END'
crates = param("crates", 6, low=0, high=20)
ground(12, 8)
wall((6, 0), (6, 5))
place("crate", count=crates)
END
simgen verify yard.py
simgen build yard.py --set crates=10 --count 8 --out packs/yards

simgen pack merge packs/greener packs/yards --out packs/all
simgen pack split packs/all --shares 60,20,20 --out sets
simgen pack strip sets/test --out test.zip
