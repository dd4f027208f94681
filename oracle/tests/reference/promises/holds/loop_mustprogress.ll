; run: @f(0) == 7
define i8 @f(i1 %c) {
  br i1 %c, label %then, label %done
then:
  br label %then, !llvm.loop !0
done:
  ret i8 7
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
