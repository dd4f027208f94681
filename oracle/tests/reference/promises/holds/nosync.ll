; run: @f(0) == 7
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i8 @f(i1 %c) nosync {
  br i1 %c, label %then, label %done
then:
  store atomic i32 9, ptr @g release, align 4
  br label %done
done:
  %own = alloca i32
  store atomic i32 9, ptr %own release, align 4
  ret i8 7
}
