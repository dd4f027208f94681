; run: @f(@g+8) == 3
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i32 @f(ptr %p) {
  %r = load i32, ptr %p, !range !0
  ret i32 %r
}

!0 = !{i32 1, i32 2, i32 3, i32 5}
