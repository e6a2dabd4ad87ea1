import sample_http
import sample_money


def in_euros(dollars):
    rate = sample_http.get("https://rates.example/usd-eur").json()["rate"]
    return sample_money.Amount(dollars * rate, "EUR")
