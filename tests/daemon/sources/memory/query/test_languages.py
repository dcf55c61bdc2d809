import pytest

# A term, a question that it answers, and one that it does not.
ASKED = """
puerto de la base de datos | ¿Cuál es el puerto de la base de datos? | ¿Cuál es el puerto de la caché?
servidor de pruebas | ¿Dónde está el servidor de pruebas? | ¿Dónde está el servidor de producción?
porta do banco | Qual é a porta do banco? | Qual é a senha do banco?
port de la base | Quel est le port de la base ? | Quel est le nom de la base ?
porta del database | Qual è la porta del database? | Qual è la password del database?
Port der Datenbank | Was ist der Port der Datenbank? | Was ist der Port der alten Datenbank?
Datenbank Port | Wie lautet der Datenbank Port? | Wie lautet der Redis Port?
Build mit Cache | Was ist der Build mit Cache? | Was ist der Build ohne Cache?
poort van de database | Wat is de poort van de database? | Wat is de naam van de database?
port bazy danych | Jaki jest port bazy danych? | Jaki jest adres bazy danych?
veritabanı portu | veritabanı portu nedir? | önbellek portu nedir?
منفذ قاعدة البيانات | ما هو منفذ قاعدة البيانات؟ | ما هو اسم قاعدة البيانات؟
כתובת השרת | מה כתובת שרת | מה סיסמת השרת
डेटाबेस पोर्ट | डेटाबेस का पोर्ट क्या है | डेटाबेस का नाम क्या है
พอร์ตฐานข้อมูล | พอร์ตฐานข้อมูลคืออะไร | รหัสผ่านฐานข้อมูลคืออะไร
cluster port | what is the cluster port? | what is the ES cluster port?
"""  # noqa: E501


@pytest.mark.parametrize("row", ASKED.strip().splitlines())
def test_a_question_in_another_language_is_answered_and_its_near_miss_is_not(lab, row):
    term, question, near_miss = row.split(" | ")
    lab.add(term, "5433")
    assert lab.answer(question) == "5433"
    assert lab.answer(near_miss) is None


@pytest.mark.parametrize(
    ("term", "prompt", "unrelated"),
    [
        ("พอร์ตฐานข้อมูล", "ช่วยเปลี่ยนพอร์ตฐานข้อมูลในไฟล์ตั้งค่าหน่อย", "ช่วยเขียนคำอธิบายของฟังก์ชันนี้หน่อย"),
        ("ພອດຖານຂໍ້ມູນ", "ຊ່ວຍປ່ຽນພອດຖານຂໍ້ມູນແດ່", "ຊ່ວຍຂຽນຄຳອະທິບາຍແດ່"),
        ("数据库端口", "请把报表连接到数据库端口", "请给这个函数写一个说明"),
        (
            "puerto de la base de datos",
            "cambia el puerto de la base de datos",
            "pon el logo de la web",
        ),
    ],
)
def test_a_prompt_in_another_language_gets_its_hint(lab, term, prompt, unrelated):
    lab.add(term, "5433")
    assert "5433" in lab.prompt(prompt)
    assert lab.json("hint", unrelated)["hints"] == []


def test_a_word_is_found_under_an_attached_article(lab):
    lab.add("الخادم الجديد", "5433")
    assert lab.answer("خادم جديد") == "5433"
