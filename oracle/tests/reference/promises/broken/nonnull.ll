; rejected: nonnull
; promise: nonnull
; run: @f(null)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i1 @f(ptr nonnull %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}
