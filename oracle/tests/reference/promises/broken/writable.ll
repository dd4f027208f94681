; rejected: read-only
; promise: writable
; run: @f(@c)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@c = constant i32 0

define i8 @f(ptr writable dereferenceable(4) %p) {
  ret i8 7
}
