# Fibonacci numbers, by recursion and by a loop over mutable variables.
# run: @fib(10) == 55
# run: @fibloop(78) == 8944394323791464

extern printd(x);

# Evaluates both sides, and yields the right one.
def binary : 1 (first second) second;

def fib(n)
  if n < 2 then n else fib(n - 1) + fib(n - 2);

# A loop tests its variable after the body and before the step, so this one runs n times.
def fibloop(n)
  var this = 0, next = 1 in
    (for i = 1, i < n in
      var sum = this + next in
        this = next : next = sum) :
    this;

for n = 1, n < 10 in printd(fib(n));
