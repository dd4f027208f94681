; run: @f() == 1
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i32 @f() {
  %r = call i32 @first(ptr byval(i32) @g)
  ret i32 %r
}

define i32 @first(ptr byval(i32) %p) {
  %r = load i32, ptr %p
  ret i32 %r
}
