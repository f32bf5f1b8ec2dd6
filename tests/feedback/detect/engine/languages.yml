# Made-up comments, written by a model: two requests in six wordings each, six unrelated requests, and six thank-yous.
chinese:
  first:
  - 请补充单元测试。
  - 这里需要加单元测试
  - 缺少单元测试，麻烦补一下。
  - 能不能为这个改动写个单元测试？
  - 新功能要有单元测试覆盖
  - 单元测试还没有加吧
  second:
  - 不要硬编码超时时间，放到配置文件里。
  - 超时时间应该从配置文件读取
  - 这个超时时间请移到配置里
  - 超时写死了，改成配置项吧。
  - 建议把超时时间做成可配置的
  - 超时时间放配置文件
  unrelated:
  - 这里需要加锁，否则会有并发问题。
  - 请把这个类改成私有的。
  - 这里的注释需要翻译一下。
  - 这个依赖的版本太旧了，请升级。
  - 请删除没有用到的导入。
  - 这里需要判断空指针。
  thanks:
  - 感谢修改！
  - 谢谢，辛苦了。
  - 多谢，看起来不错。
  - 非常感谢你的贡献！
  - 好的，谢谢修改。
  - 感谢，已确认没问题。
japanese:
  first:
  - マジックナンバーは定数にしてください。
  - この数値は定数として定義しましょう。
  - マジックナンバーなので定数に切り出してほしいです。
  - 定数にしてもらえますか？マジックナンバーは避けたいです。
  - ここもマジックナンバーを定数化してください
  - マジックナンバーになっています。定数でお願いします。
  second:
  - 翻訳ファイルに文言を移してください。
  - この文言は翻訳ファイルに入れましょう。
  - 文言の直書きはやめて翻訳ファイルを使ってください。
  - 翻訳ファイルから文言を読むようにお願いします。
  - 文言は翻訳ファイルで管理しています。
  - ここの文言も翻訳ファイルへ
  unrelated:
  - このクラスは非公開にしたほうがいいと思います。
  - ここはロックを取ったほうがいいと思います。
  - 依存ライブラリを更新したほうがいいと思います。
  - 不要なコメントは削除したほうがいいと思います。
  - 戻り値の型を書いたほうがいいと思います。
  - インデックスを張ったほうがいいと思います。
  thanks:
  - 修正ありがとうございます！
  - ありがとうございます、助かりました。
  - 早速のご対応、感謝します。
  - 修正を確認しました。ありがとうございました。
  - ありがとう！いい感じです。
  - 丁寧な説明ありがとうございます。
korean:
  first:
  - 테스트를 추가해 주세요.
  - 이 부분도 테스트 추가 부탁드립니다.
  - 테스트가 없네요. 추가해 주실 수 있나요?
  - 단위 테스트를 추가하면 좋겠습니다.
  - 여기에 테스트 코드를 추가해주세요
  - 테스트 추가가 필요합니다.
  second:
  - print 대신 logger를 사용해 주세요.
  - 여기는 logger로 바꿔주세요. print는 안 됩니다.
  - print는 logger로 교체 부탁드립니다.
  - logger를 쓰는 게 좋겠습니다 (print 금지).
  - print 말고 logger 써 주세요
  - print가 남아 있네요. logger로 변경해 주세요.
  unrelated:
  - 이미지를 압축하는 것이 좋을 것 같습니다.
  - 여기에 캐시를 쓰는 것이 좋을 것 같습니다.
  - 인덱스를 만드는 것이 좋을 것 같습니다.
  - 버튼 색을 맞추는 것이 좋을 것 같습니다.
  - 재시도 횟수를 줄이는 것이 좋을 것 같습니다.
  - 락을 거는 것이 좋을 것 같습니다.
  thanks:
  - 수정해 주셔서 감사합니다!
  - 감사합니다. 확인했습니다.
  - 빠른 반영 감사합니다.
  - 고맙습니다, 좋네요!
  - 수정 감사드립니다.
  - 확인했습니다, 감사해요!
german:
  first:
  - Bitte füge einen Test hinzu.
  - Hier fehlt noch ein Test.
  - Kannst du dafür einen Test hinzufügen?
  - Für diese Änderung fehlt ein Test, bitte ergänzen.
  - Bitte noch einen Test dafür schreiben.
  - Ein Test fehlt hier noch, bitte hinzufügen.
  second:
  - Bitte den Logger statt print verwenden.
  - Hier print durch den Logger ersetzen.
  - Wir nutzen den Logger, nicht print.
  - Kein print, nimm bitte den Logger.
  - print sollte ein Logger-Aufruf sein.
  - Statt print bitte Logger benutzen.
  unrelated:
  - Bitte gib der Variable einen besseren Namen.
  - Die Abfrage in der Schleife ist zu langsam.
  - Das Passwort gehört nicht in den Quelltext.
  - Diese Funktion ist zu lang, bitte aufteilen.
  - Bitte auch die Dokumentation anpassen.
  - Die Ausnahme wird hier verschluckt.
  thanks:
  - Danke für die Korrektur!
  - Vielen Dank, sieht gut aus.
  - Danke dir, passt so.
  - Super, danke für die schnelle Korrektur.
  - Dankeschön, sieht jetzt gut aus!
  - Besten Dank für die Änderung.
portuguese:
  first:
  - Por favor, adicione um teste.
  - Falta um teste para essa mudança.
  - Pode adicionar um teste aqui?
  - Precisa de teste, adicione por favor.
  - Seria bom adicionar testes para isso.
  - Adicione um teste unitário.
  second:
  - Extraia esse número mágico para uma constante.
  - Número mágico, melhor usar uma constante.
  - Pode criar uma constante para esse número?
  - Evite números mágicos, use constantes.
  - Esse número deveria ser uma constante.
  - Mova o número mágico para uma constante, por favor.
  unrelated:
  - Por favor, renomeie essa variável.
  - Por favor, não faça consultas dentro do laço.
  - A senha não pode ficar no código, por favor.
  - Por favor, divida essa função, está muito longa.
  - Por favor, atualize a documentação.
  - Por favor, não engula a exceção.
  thanks:
  - Obrigado pela correção!
  - Muito obrigada, ficou ótimo.
  - Valeu, ficou bom!
  - Obrigado pelo ajuste.
  - Perfeito, obrigado pela correção rápida.
  - Agradeço a contribuição!
spanish:
  first:
  - Por favor, añade una prueba.
  - Falta una prueba para este cambio.
  - ¿Puedes añadir pruebas aquí?
  - Hay que añadir una prueba unitaria.
  - Faltan pruebas, añádelas por favor.
  - Estaría bien agregar una prueba.
  second:
  - Cierra la conexión al terminar.
  - La conexión nunca se cierra.
  - Hay que cerrar la conexión aquí.
  - ¿Dónde se cierra esta conexión? Hay que cerrarla.
  - Falta cerrar la conexión.
  - No olvides cerrar la conexión.
  unrelated:
  - Creo que el nombre de la variable no es claro.
  - Creo que la consulta dentro del bucle es lenta.
  - La contraseña no debe estar en el código.
  - Creo que esta función es demasiado larga.
  - Hay que actualizar la documentación.
  - Hay que manejar la excepción.
  thanks:
  - ¡Gracias por el arreglo!
  - Muchas gracias, se ve bien.
  - Gracias por el cambio.
  - Perfecto, gracias por corregirlo.
  - ¡Genial, mil gracias!
  - Gracias por el arreglo, se ve muy bien.
russian:
  first:
  - Пожалуйста, добавьте тесты.
  - Здесь не хватает теста, добавь.
  - Нужно добавить тест на этот случай.
  - Можешь добавить тесты?
  - Добавь, пожалуйста, тест.
  - Тестов нет, надо добавить.
  second:
  - Вынеси магическое число в константу.
  - Это число лучше вынести в константу.
  - Магические числа выносим в константы.
  - Нужна константа вместо магического числа.
  - Давай сделаем это число константой.
  - Магическое число, вынеси в константу.
  unrelated:
  - Пожалуйста, переименуй переменную.
  - Не делай запросы в цикле.
  - Пароль нельзя хранить в коде.
  - Функция слишком длинная, разбей её.
  - Пожалуйста, обнови документацию.
  - Исключение здесь теряется.
  thanks:
  - Спасибо за исправление!
  - Большое спасибо, выглядит хорошо.
  - Спасибо, проверил.
  - Благодарю за правки.
  - Отлично, спасибо!
  - Спасибо за быстрое исправление.
