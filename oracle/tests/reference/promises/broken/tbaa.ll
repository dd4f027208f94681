; rejected: !tbaa
; promise: , !tbaa !4
; run: @f(@g, @g)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i32 @f(ptr %p, ptr %q) {
  store float 1.0, ptr %p, !tbaa !3
  %r = load i32, ptr %q, !tbaa !4
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"float", !0, i64 0}
!2 = !{!"int", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
