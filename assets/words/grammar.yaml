# The phrases that the rule coder understands, and the plain form of each. docs/rule-coder.md has the notation:
#
#   (a|b)   a or b        <name>   a class of words      &x   only if x follows
#   [a]     a or nothing  {name}   the same, as a slot   !x   only if x does not follow
#
# Each pass reads the text once from left to right, and takes the longest phrase that starts at each word. So the order
# of the rules in a pass does not matter. The words of a slot that the plain form does not use are reported as unmet.
# The plain form "=" leaves a phrase as it is.

# The classes word, number, decimal, unit, plural, digit, thing, start and stop are in parser/normalize.py.
classes:
  a: a|an
  must: should|must|shall|will|can|may|ought to|need[s] to|has to|have to
  must_not: <must> not|shouldnt|mustnt|cannot|cant|wont|never|(do|does|did) not|dont|doesnt|didnt
  words: <word> [<word>] [<word>] [<word>]
  adjective: "!(a|an|the|and|with|has|have|by|its|one) <word>"
  room: <word> [room[s]]
  building: house|home|building|bungalow|cottage|villa
  measure: <decimal>[ |-]<unit>
  length: <measure>|<decimal>
  dimension: long|wide|deep|across|in (length|width|depth)
  people: people|persons|guests|staff
  group: stack|pile|group|cluster|clump|bank
  guest_house: bed and breakfast
  rear: back|rear
  dark: dark
  colour: wood|wooden|oak|green|blue|grey|brown|red
  letter: l|u
  door: "[a|an|the|its own|one] [{adjective}] door[way][s]"
  opens: (open|lead|connect|link|join)[s|ing|ed] [directly|straight|through|out] (onto|on to|into|to|off)
  reached: (reached|entered|accessed|accessible|reachable) [only|directly] (from|through|via)|attached to|adjoins
  side: left|right|foot|end|head
  ends: end|ends
  which: far|near|back|rear|front|side|end|long|longest|short|opposite|other|same|outer|left|right|north|south|east|west
  outer_side: in front of|behind
  window: (by|under|beneath|at|near|next to) (the|a) window[s]
  ground: floor|space|site|area|plot|ground|lot
  neat: neat|tidy|straight|long|parallel|single|orderly|even
  middle: (in|at) (the|its|their|the very|the exact) (middle|centre|center|heart)|in (middle|centre|center)
    |centrally|centred|centered|dead (centre|center)
  corner: (in|into) [the|a|one|its|two|another] [{which}|different|separate] corner[s]
  each_corner: (in|at) (each|every|all|the four|all four) [of] [the|its] [four] corner[s]
  wall_thing: (cabinet|cupboard|unit|mirror|clock|shelf|shelve)[s]
  wall: "[lined up|aligned|in a row|in a line|up] (against|along|by|on|line[s]|lining|around|round|next to|beside|near|at|to)
    [the|a|one|its|two] [{which}] (wall[s]|edge[s]|perimeter|boundary|border) !<wall_thing>"
  remove: remove|delete|get rid of|take (away|out)
  add: put|add|place
  subject: the <words> [<words>] [<words>]
  should: should|must|need[s] to
  preposition: in|on|at|by|next to|near|beside|against|closer|further
  size_word: (tall|high|long|wide|deep|big|bigg|large|small|short|narrow)[er|r]
  size_name: size|height|length|width|depth
  multiply: double|halve
  north: north|south
  east: east|west
  metre: metre|meter|foot
  inner_place: (the|a) (middle|centre|center|corner)

passes:
  # Requests, first pass: denials, auxiliary verbs, "each", sizes and the weather.
  sentence:
    "no": |
      <must_not> be [a|an|any]
      (isnt|arent|is not|are not) (a|an|any)
      not (a single|even one|one)
      not &<plural>
      neither [<a>]
      zero
      no sign of [a|an|any]
      none of the [usual]
    no {word},: |
      {word}-free
    without: |
      <must_not> (have|contain|want|include|add|put|place|need|use|get) [in] [a|an|any|the]
      (leave|leaving) out
      omit[ting]|exclude|excluding|avoid[ing]|minus|free (of|from)|devoid of|lack[s]|except [for]
      instead of|rather than|in place of|no need for
      (skip|forget|drop|lose) the
    without {room}: |
      (leave|keep) [the|any|all] {room} out
    without {word} {word2}: |
      (leave|keep) [the|any|all] !(the|any|all) {word} {word2} out
    the {room} without: |
      none of [the] {room} [{word}] (has|have|contain[s]|get[s])
      (no|neither) {room} [should|may] (has|have|contain[s]|gets)
    nothing_else: |
      otherwise (empty|bare|unfurnished)
      (empty|bare) (apart from|except [for]|but for)
      nothing (else|more)
      no other (furniture|objects|things)
      nothing [in it] (but|except [for]|apart from|other than)
      [with] (no|without [any]) furniture
    empty {room} with: |
      (empty|bare|unfurnished) {room} [,] (apart from|except [for]|but for|with (just|only))
    "": |
      <must> !<stop> !(in|on|of|at|by|next|near|beside|against|under) [also] [be]
      [,] (which|that) (is|are|stand[s]|sit[s]|lie[s])
      (i|we) (get|have|want to have|would like to have)
      (single|one)[-] (storey|story|floor|level) !lamp
      [<a>] (set|bunch|stand|collection|{group}) of !baskets
      (at|in|to) the {rear} !(of|room|garden|yard|wall|office|corner|bedroom)[s]
      for {number} [{people}] &(with|:|<stop>)
    with: |
      in which|whose|in it there (is|are)
      (furnished|equipped|fitted|filled|stocked|complete|dotted|come[s]) with
      consist[s|ing] of|(comprise[s]|comprising) [of]|made up of|(divided|split) into|home to
    has: |
      get[s]|needs
      (houses|stores) &(<a>|<number>)
    each {room} has: |
      give (each|every|both) {room}
    the {room} has: |
      give the {room}
    a: |
      (its|their) own
    an ensuite: |
      (its own|their own|a private) [private] bathroom[s]
    each: |
      both !(sides|ends)
      every single|all [{number}] of them|apiece
      in (each|every one|both) [one] [of them] &<stop>
      they [all|each] &(have|contain|hold)
    with {number} chairs: |
      [that|which] (seat[s]|seating [for]|set for|laid for) {number} [people|guests] &(each|<stop>)
    each with {number} chairs: |
      [that|which] each (seat[s]|seating [for]|set for|laid for) {number} [people|guests] &<stop>
    "{word} each with {number} chairs": |
      &table[s] {word} for {number} [people]
    "{word} with": |
      &table[s] {word} of &(<number> (chairs|seats|stools))
    shelves: |
      shelving !unit[s]
    house: |
      {guest_house}
    "{length} by {length2}": |
      {length}[-] <dimension> [,] [and|by|x] {length2}[-] <dimension>
    "{decimal} by {decimal} {unit}": |
      {decimal}[ |-]{unit} ((on|to|along|per) (each|a|every) side|per side|a side|each way)
    "{measure} long": |
      {measure} (across|in (length|width|diameter))
    "{number} am": |
      {number} [oclock] in the morning
    "{number} pm": |
      {number} [oclock] in the (afternoon|evening)
    nighttime: |
      middle of the night
    daytime: |
      middle of the day
    mist: |
      (slight[ly]|light[ly]|thin|faint|gentle|little|(bit|touch|hint) of) [morning] fog[gy]
    fog: |
      (thick|dense|heavy|very) [morning] (mist[y]|haze|fog[gy])
    "{colour}": |
      {dark} {colour}

  # Requests, second pass: the scope of a denial, doors, and places that only a new world has.
  layout:
    without: |
      without (the|any|a single)
    ; no {words}: |
      no {words} (at all|anywhere|whatsoever)
    ; no: |
      , (and|but) there (is|are) no
    "": |
      at all !(the|of|four)
      outside [,] &((in|on) the)
    with {word} {room} on top: |
      ((topped|loaded|stacked|piled) (with|by)|carry|carries|carrying|supports|supporting) {word} {room} &<stop>
    with {word} {word2} {word3} on top: |
      ((topped|loaded|stacked|piled) (with|by)|carry|carries|carrying|supports|supporting) {word} {word2} {word3} &<stop>
    opens into: |
      [<door> [that]] <opens>
      <reached>
      (has|have|with|and) <door> [that|which] [lead[s|ing]|open[s|ing]] [straight|directly|through] (to|into|onto)
    opens into the {room}: |
      (<opens>|<reached>) the {room} (by|through|via) <door>
    ; the {room} opens into: |
      [with] <door> (between|[that] (connect|join|link)[s|ing]) the {room} (and|to|with)
      [with] <door> [lead[s]|leading|goes|opens] from the {room} [straight|directly|through] (to|into|onto)
    "{word} opens into a {room}": |
      {word} (and|,) [the|a|an] {room} [,] [are|that are] (connected|joined|linked) (by <door>|&<stop>)
      {word} (and|,) [the|a|an] {room} [,] ((share|sharing) a door|with a door between them)
    against the wall {window}: |
      {window}
    in the outside: |
      (outside|outdoors) !(area|space)
      (outside|around|beside|{outer_side}) the <building>
    beside it: |
      (to|on|at) its (side|{side})
      (alongside|adjacent) &<stop>
    in front of it: |
      in front &<stop>
    "=": |
      the (outside|outdoors)

  # Edits, first pass: statements and wishes become commands.
  command:
    replace {thing} with {thing2}: |
      <remove> {thing} [,] (and|then|and then) <add> {thing2} (in (its|their) place[s]|instead|there)
      (<add>|use) {thing2} (instead of|in place of) {thing} &<stop>
    remove {thing}: |
      [i|we] (dont|do not|no longer) (need|want) {thing} [any more|anymore] &<stop>
    remove {subject}: |
      (take|put|throw) {subject} (away|out) &<stop>
    remove all: |
      there (should|must) be no
    add: |
      there (should|must) be
    trim the number of {number}: |
      <remove> all but {number} [of] [the]
      ((keep|leave) (only|just)|only (keep|leave)) {number} [of] [the]
    trim the number of {number} {thing}: |
      <remove> (all|every) [of] [the] {thing} [,] (except [for]|but) {number} &<stop>
    reduce the number of {number} {thing}: |
      (reduce|cut) [the number of|the] {thing} [down] to {number} &<stop>
    set the number of {number} {thing}: |
      (increase|set|change|raise) the number of {thing} to {number} &<stop>
    set the number of {number}: |
      there (should|must) be [only|exactly|just] {number} !more
    "{multiply} the number of": |
      {multiply} the !(number|<size_name>) &([<word>] <plural> !<size_name>)
    double the number of: |
      duplicate &(the|all)
    move: |
      take &(<subject> outside <stop>)
    move {subject}: |
      <start> {subject} (belong[s]|<should> (be|go|stand)) &<preposition>
    give {subject} {thing}: |
      <start> {subject} (needs !to|could use|is missing) {thing} &<stop>
    make {subject}: |
      <start> {subject} <should> be !<preposition> &([<thing>] <size_word>)
    make {subject} shorter: |
      <start> {subject} (is|are) too long
    make {subject} lower: |
      <start> {subject} (is|are) too (tall|high)
    make {subject} narrower: |
      <start> {subject} (is|are) too wide
    make {subject} wider: |
      <start> {subject} (is|are) too narrow
    make {subject} smaller: |
      <start> {subject} (is|are) too (big|large)
    make {subject} bigger: |
      <start> {subject} (is|are) too small

  # Edits, second pass: exceptions and shares.
  scope:
    ", keep": |
      [,] (except [for]|apart from|other than|but not|but &the)
      without (moving|touching|changing)
    in: |
      for &(each|every)
    25% of: |
      (a|one)[-] quarter of
    33% of: |
      (a|one)[-] third of
    67% of: |
      two[-] thirds of
    75% of: |
      three[-] quarters of

  # Each clause of an edit: directions, and marks for where a thing is now and where it is to go.
  clause:
    0.5 m: |
      half a (metre|meter)
    1 {metre}: |
      a {metre}
    anticlockwise: |
      (anti|counter)[ |-]clockwise
    "{north}{east}": |
      {north}[-] {east}
    near nearest: |
      (closest|nearest) [to] &the
    near farthest: |
      (farthest|furthest) [away] from
    away from: |
      (further|farther) [away] from
    near: |
      (closer|nearer|toward[s]) [to]
    facing: |
      so [that] it faces|to face|to look at
    "": |
      for (me|us)|as well
    in {inner_place}: |
      (to|into) {inner_place}
    on the floor: |
      (to|onto) the floor
    in mark_from: |
      from|out of|off [of]
    on mark_to: |
      onto|on to
    in mark_to: |
      ([over] to|into) !<digit>
    "=": |
      (across|away|far) from
      (next|close|adjacent|up) to
      to (the|a) wall !<wall_thing>

  # Requests and edits: quantities, positions and relations. Most become one token.
  expression:
    few: |
      not many|hardly any
    "no": |
      not (a|an|any)
    many: |
      (a lot|lots|plenty|loads|full) of|numerous
    at_most: |
      at most|up to|no more than
    at_least: |
      at least|no fewer than
    more_than: |
      (more than|over) &<number>
    fewer_than: |
      (fewer|less) than
    "{number} to {number2}": |
      between {number} and {number2}
      {number} or {number2}
    each: |
      (each|every) (one [of them]|of them)
    in each: |
      per
    "{decimal} by {decimal} {unit}": |
      {decimal}[ |-]{unit}[-] square
    "{letter}_shaped": |
      {letter}[-] shape[d] !sofa[s]
    open_plan: |
      open[-] plan !office[s]
    in_the_middle: |
      <middle> [of the <ground>]
    in_the_middle in: |
      <middle> of
    in_a_corner: |
      <corner> [of the <ground>]
    in_a_corner in: |
      <corner> of
    in_each_corner: |
      <each_corner> [of the <ground>]
    in_each_corner in: |
      <each_corner> of
    against_a_wall: |
      <wall> [of the <ground>|in a (row|line)]
    against_a_wall in: |
      <wall> of
    on_the_floor: |
      on the (floor|ground)
    in_rows: |
      [lined up] in [{number}|a] [<neat>] [<neat>] (row[s]|line[s]|grid|aisles)
      lined up|forming (a row|rows|aisles)
    rows_of: |
      [a] (row[s]|line[s]) of
    either_side: |
      (on|at) (either|each|both) (side[s] !table[s]|{ends}) [of]
    beside: |
      against|flank[s|ing]|right by
      (to|on|at) the (side|{side} [side]) of
    near: |
      not far from|close by|near to
    around: |
      in a (circle|ring|semicircle) (around|round)
      encircle[s]|encircling|circling|ringing|(pulled|drawn) up (to|at)|tucked (under|in at)
    surrounded by: |
      (ringed|encircled|circled|surrounded|lined|bordered) (by|with)
    facing: |
      (turned|point[s|ing|ed]|look[s|ing]|angled|facing|face[s]) (to|toward[s]|at|onto)|overlook[s|ing]
    facing each_other: |
      face[-] to[-] face
    next to each_other: |
      side[-] by[-] side
    each_other: |
      each other|one another
    "=": |
      a <measure> square &(with|of|<stop>)
