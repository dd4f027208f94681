; run: @f(1) == 7
define i8 @f(i8 noundef %x) {
  ret i8 7
}
