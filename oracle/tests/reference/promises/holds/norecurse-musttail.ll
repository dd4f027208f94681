; run: @f(0) == 7
define i8 @f(i1 %c) norecurse {
  %r = musttail call i8 @g(i1 %c)
  ret i8 %r
}

define i8 @g(i1 %c) {
  br i1 %c, label %then, label %done
then:
  call i8 @f(i1 false)
  br label %done
done:
  ret i8 7
}
