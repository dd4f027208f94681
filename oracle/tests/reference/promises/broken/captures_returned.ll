; rejected: captures
; promise: captures(none)
; run: @f(@g, 1)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define ptr @f(ptr captures(none) %p, i1 %c) {
  %r = select i1 %c, ptr %p, ptr null
  ret ptr %r
}
