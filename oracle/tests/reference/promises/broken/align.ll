; rejected: align
; promise: align 8
; run: @f(@g+4)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define ptr @f(ptr align 8 %p) {
  ret ptr %p
}
