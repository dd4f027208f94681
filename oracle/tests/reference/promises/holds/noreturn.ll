; run: @f(0) == 7
define void @stop() noreturn {
  ret void
}

define i8 @f(i1 %c) {
  br i1 %c, label %then, label %done
then:
  call void @stop()
  br label %done
done:
  ret i8 7
}
