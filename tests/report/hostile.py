"""Text that would act in a page, a terminal, Markdown, XML or a spreadsheet if it could."""

HOSTILE = (
    '</script><script>pwned=1</script><img src=x onerror="pwned=1"><!--records-->]]>'
    "\x1b[2J\x9b31m\x07\u202e [bold red]rich[/] :smile: [link](page)"
    " **strong** `code` a|b &amp; $x$"
)
FORMULA = "=1+2"
CONTROLS = "\x1b\x9b\x07\u202e"
