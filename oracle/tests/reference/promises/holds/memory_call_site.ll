; run: @f(0) == 7
declare i32 @putchar(i32)

define i8 @say(i1 %c) {
  br i1 %c, label %then, label %done
then:
  call i32 @putchar(i32 10)
  br label %done
done:
  ret i8 7
}

define i8 @f(i1 %c) {
  %r = call i8 @say(i1 %c) memory(read)
  ret i8 %r
}
