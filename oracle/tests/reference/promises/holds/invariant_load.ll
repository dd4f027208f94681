; run: @f(@g+4) == 1
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i32 @f(ptr %p) {
  %r = load i32, ptr @g, !invariant.load !0
  store i32 9, ptr %p
  ret i32 %r
}

!0 = !{}
