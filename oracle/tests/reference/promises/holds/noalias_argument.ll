; run: @f(@g, @g+4) == 2
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i32 @f(ptr noalias %p, ptr %q) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %again = load ptr, ptr %slot
  store i32 9, ptr %p
  store i32 8, ptr %again
  %r = load i32, ptr %q
  ret i32 %r
}
