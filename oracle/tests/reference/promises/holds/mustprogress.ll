; run: @f(0) == 7
define i8 @f(i1 %c) mustprogress {
  br i1 %c, label %then, label %done
then:
  br label %then
done:
  ret i8 7
}
