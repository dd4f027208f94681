; run: @f(@g, 0) == 9
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i32 @f(ptr initializes((0, 4)) %p, i1 %early) {
  %before = load i32, ptr %p
  store i32 9, ptr %p
  %after = load i32, ptr %p
  %r = select i1 %early, i32 %before, i32 %after
  ret i32 %r
}
