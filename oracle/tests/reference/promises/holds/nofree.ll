; run: @f(0) == 7
declare ptr @malloc(i64)
declare void @free(ptr)

define i8 @drop(ptr %p, i1 %c) nofree {
  br i1 %c, label %then, label %done
then:
  call void @free(ptr %p)
  br label %done
done:
  ret i8 7
}

define i8 @f(i1 %c) {
  %p = call ptr @malloc(i64 1)
  %r = call i8 @drop(ptr %p, i1 %c)
  ret i8 %r
}
