# Takes a trick as cheaply as it can, and otherwise gives up the least. A card is "CARD_OROS_7" and the like.
def suit: split("_")[1];
def number: split("_")[2];
def points: {"1": 11, "3": 10, "12": 4, "11": 3, "10": 2}[number] // 0;
def strength: {"2": 0, "4": 1, "5": 2, "6": 3, "7": 4, "10": 5, "11": 6, "12": 7, "3": 8, "1": 9}[number];
def beats($best; $trump):
  if suit == ($best | suit) then strength > ($best | strength) else suit == $trump end;

(.observation.trump | suit) as $trump
| .observation.table.cards as $table
| (reduce range(1; $table | length) as $i (0;
    . as $best | if $table[$i] | beats($table[$best]; $trump) then $i else $best end)) as $best
# The card played just before ours is the other side's, and so is every second one before it.
| ((($table | length) - $best) % 2 == 1) as $losing
| .legal_actions
| if last.kind != "ACTION_KIND_PLAY" then
    last
  else
    # The sort is stable, and the plays come in order of card code, which breaks the last ties.
    sort_by(.card | [suit == $trump, points, strength])
    | map(select($losing and (.card | beats($table[$best]; $trump))))[0] // first
  end
