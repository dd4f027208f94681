; run: @f(@pair) == 7
@pair = global [2 x i8] [i8 1, i8 undef]

define i8 @f(ptr %p) {
  %r = load i8, ptr %p, !noundef !0
  ret i8 7
}

!0 = !{}
