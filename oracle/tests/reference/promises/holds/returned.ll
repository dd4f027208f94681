; run: @f(4) == 4
define i8 @f(i8 returned %x) {
  %r = and i8 %x, -2
  ret i8 %r
}
