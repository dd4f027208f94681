; rejected: readonly
; promise: readonly
; run: @f(@g, 1)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define void @f(ptr readonly %p, i1 %c) {
  %q = select i1 %c, ptr %p, ptr @g
  store i32 9, ptr %q
  ret void
}
