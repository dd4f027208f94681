; rejected: !tbaa
; run: @f()
@g = global i32 0

define i32 @f() {
  store i32 7, ptr @g, !tbaa !1
  call void @llvm.memmove.p0.p0.i64(ptr @g, ptr @g, i64 4, i1 false)
  %r = load i32, ptr @g, !tbaa !0
  ret i32 %r
}

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4, i64 0}
!3 = !{!"float", !4, i64 0}
!4 = !{!"types"}
