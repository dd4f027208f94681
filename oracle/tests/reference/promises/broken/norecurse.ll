; rejected: norecurse
; promise: norecurse
; run: @f(1)
define i8 @f(i1 %c) norecurse {
  br i1 %c, label %then, label %done
then:
  call i8 @f(i1 false)
  br label %done
done:
  ret i8 7
}
