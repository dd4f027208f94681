; run: @f(@g+8) == 7
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i8 @f(ptr dereferenceable(8) %p) {
  ret i8 7
}
