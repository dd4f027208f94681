; run: @f(3.0, 4.0) == -3.0
define float @f(float %x, float %y) {
  %sum = fadd float %x, %y
  %r = fsub reassoc float %y, %sum
  ret float %r
}
