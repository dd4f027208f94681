# A loop's step is a float addition, which takes 1 with step 2 to 3.
# run: @last(2) == 3

def last(step)
  var seen in (for i = 1, i < 2, step in seen = i) + seen;
