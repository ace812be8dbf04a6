<mediawiki>
  <page><title>Market</title><ns>0</ns><id>1</id><revision><text>The '''market''' is by the {{lang|en|river}}, {{convert|5|km}} from the [[town|old town]]. The boats come in the morning, and the boats leave in the evening.&lt;ref&gt;A note.&lt;/ref&gt;</text></revision></page>
  <page><title>ตลาด</title><ns>0</ns><id>2</id><revision><text>'''ตลาด'''อยู่ริม[[แม่น้ำ]] ({{nowrap|5 km}}) เปิดตอนเช้า
== เวลา ==
ตลาดปิดตอนเย็น</text></revision></page>
  <page><title>灯台</title><ns>0</ns><id>3</id><revision><text>「{{仮リンク|灯台|en|Lighthouse}}」は海のそばにある。約{{formatnum:12500}}人が来る。</text></revision></page>
</mediawiki>
