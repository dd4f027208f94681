; run: @f(@g+4) == 0
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i8 @f(ptr %p) {
  call void @fill(ptr sret(i32) %p)
  ret i8 0
}

define void @fill(ptr sret(i32) %p) {
  store i32 7, ptr %p, align 1
  ret void
}
