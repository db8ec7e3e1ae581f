"""What MS Project, Jira and GanttProject write in other languages."""

# ruff: noqa: RUF001  (Cyrillic letters that look Latin)

HEADERS = {
    "id": "vorgangsschlüssel, clave de incidencia, chave da item, chave do item, clé de ticket,"
    " nr, n°, ид, 识别号, 标识号, 識別碼",
    "name": "vorgangsname, nom, nom de la tâche, nombre, nombre de tarea, nome, nome da tarefa,"
    " nome attività, naam, taaknaam, nazwa, nazwa zadania, название, название задачи, 이름, 작업 이름,"
    " 名称, 任务名称, 名稱, 任務名稱, 名前, タスク名, zusammenfassung, résumé, resumen, resumo",
    "duration": "dauer, durée, duración, duração, durata, duur, czas trwania, длительность, 기간, 工期, 期間,"
    " ursprüngliche schätzung, estimation originale, estimación original, estimativa original",
    "predecessors": "vorgänger, prédécesseurs, predecesoras, predecessoras, predecessori, voorafgaande taken,"
    " poprzedniki, предшественники, 선행 작업, 前置任务, 前置任務, 先行タスク",
    "start": "anfang, début, date de début, comienzo, fecha de inicio, início, inizio, begindatum,"
    " rozpoczęcie, начало, 시작, 시작일, 开始时间, 開始時間, 開始, 開始日",
    "finish": "ende, fin, date de fin, fecha de fin, término, fine, einddatum, zakończenie, окончание,"
    " 종료일, 完成时间, 完成時間, 終了, 終了日",
    "due": "fälligkeitsdatum, date d'échéance, fecha de vencimiento, data de entrega, 期限",
    "parent": "chave pai",
    "outline_level": "gliederungsebene, niveau hiérarchique, nivel de esquema, nível da estrutura de tópicos,"
    " livello struttura, overzichtsniveau, poziom konspektu, уровень структуры, 개요 수준, 大纲级别,"
    " 大綱階層, アウトライン レベル",
    "outline_number": "개요 번호",
    "owner": "ressourcennamen, noms ressources, nombres de los recursos, nomes dos recursos, responsável,"
    " nomi risorse, названия ресурсов, 资源名称, 코디네이터, verantwortlich, 负责人, 担当者, 담당자",
    "percent_complete": "% abgeschlossen, % achevé, % completado, % concluída, процент завершения,"
    " 完成百分比, 완료",
    "mode": "vorgangsmodus, mode tâche, modo de tarea, modo da tarefa, modalità attività, taakmodus,"
    " tryb zadania, режим задачи, 작업 모드, 任务模式, 任務模式, タスク モード",
    "active": "aktiv, actif, activo, ativo, attiva, actief, aktywny, активная",
    "notes": "notizen, remarques, notas, anotações, заметки, 备注, 노트",
}
"""By field, best match first."""

JIRA_KEYS = ("Vorgangsschlüssel", "Clave de incidencia", "Chave da item", "Chave do item", "Clé de ticket")

UNITS = {
    "d": "t tag tage j jour jours jr jrs dia dias día días g giorno giorni dag dagen dzień dni"
    " д дн день дня дней ngày 天 日 工作日 个工作日 일",
    "h": "std stunde stunden heure heures hora horas ora ore uur godz ч час часа часов 小时 小時 時間 시간",
    "w": "woche wochen sem sm semaine semaines semana semanas sett settimana settimane weken tydz tyg"
    " săptămână săptămâni saptamana saptamani tuần minggu"
    " нед неделя недели недель 周 週 週間 주",
    "mo": "monat monate mois ms mss mes meses mese mesi maand maanden mies"
    " мес месяц месяца месяцев 月 个月 개월",
    "ed": "ft ftag ftage je díat díast diad diasd",
}
"""Only words that mean one thing in all of these languages."""

LINK_TYPES = {
    "FS": "EA FD FC TI FI ZR ОН",
    "SS": "AA DD CC II RR НН",
    "FF": "EE TT ZZ ОО",
    "SF": "AE DF CF IT IF RZ НО",
}

YES = "ja oui sí si sì sim tak да 是 はい 예"
NO = "nein nee non não nie нет 否 いいえ 아니요"
NOTHING = ("NV", "NC", "ND", "НД")
MANUAL = "manu|handmatig|ręcz|ручн|手动|手動|수동"
