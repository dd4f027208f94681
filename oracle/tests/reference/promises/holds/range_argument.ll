; run: @f(-2) == -2
define i8 @f(i8 range(i8 -2, 4) %x) {
  ret i8 %x
}
