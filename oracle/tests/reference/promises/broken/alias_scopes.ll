; rejected: !noalias
; promise: , !noalias !2
; run: @f(@g, @g)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i32 @f(ptr %p, ptr %q) {
  store i32 9, ptr %p, !alias.scope !2
  %r = load i32, ptr %q, !noalias !2
  ret i32 %r
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
