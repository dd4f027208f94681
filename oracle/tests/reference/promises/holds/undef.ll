; run: @f(0) == 7
define i8 @f(i1 %c) {
  %x = select i1 %c, i1 undef, i1 true
  br i1 %x, label %done, label %done
done:
  ret i8 7
}
