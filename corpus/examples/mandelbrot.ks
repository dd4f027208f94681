# The Mandelbrot set in ASCII: the later a point escapes, the denser its character.

extern putchard(code);

def unary - (x) 0 - x;
def unary ! (x) if x then 0 else 1;
def binary & 5 (x y) if x then !!y else 0;
def binary : 1 (first second) second;

# How many steps z = z * z + c stays within the circle of radius 2, up to 64.
def steps(cx cy)
  var x, y, count in
    (for unused = 0, count < 64 & x * x + y * y < 4 in
      var nextx = x * x - y * y + cx in
        y = 2 * x * y + cy :
        x = nextx :
        count = count + 1) :
    count;

def shade(count)
  if count < 4 then 32
  else if count < 6 then 46
  else if count < 10 then 58
  else if count < 64 then 43
  else 35;

def row(cy)
  (for column = 0, column < 63 in
    putchard(shade(steps(-2.1 + column * 0.045, cy)))) :
  putchard(10);

for line = -11, line < 11 in row(line * 0.1);
